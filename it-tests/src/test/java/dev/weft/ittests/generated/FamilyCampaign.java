package dev.weft.ittests.generated;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.Columns;
import dev.weft.block.error.WeftException;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ittests.generated.FamilyQuestions.Question;
import dev.weft.plan.trust.Login;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Asks Weft and one ClickHouse the same questions, in rounds that each have tables of their own.
 */
final class FamilyCampaign {
  private static final int QUERIES = 20;
  private static final int CHANGES = 2;

  /** ClickHouse finds a name that is no member neither less than a member nor greater. */
  private static final String NO_MEMBER = "is not a valid Enum";

  private static final Question ALL_ROWS = new Question("rows", Sql.of("SELECT * FROM l"));

  private static final Map<String, String> ORACLE_SETTINGS =
      Map.of(
          "join_use_nulls",
          "1",
          "cast_keep_nullable",
          "1",
          "aggregate_functions_null_for_empty",
          "0",
          "optimize_functions_to_subcolumns",
          "0",
          "mutations_sync",
          "1");

  /** The kinds of the questions that got the same answer, and of those that have none. */
  final Multiset<String> agreed = ConcurrentHashMultiset.create();

  final Multiset<String> refused = ConcurrentHashMultiset.create();
  final Queue<String> differences = new ConcurrentLinkedQueue<>();

  private final Engine weft;
  private final Engine oracle;
  private final long seed;

  FamilyCampaign(Engine weft, Engine oracle, long seed) {
    this.weft = weft;
    this.oracle = oracle;
    this.seed = seed;
  }

  /** Rounds take turns at the families. Several may run at once. */
  void run(int number) {
    new Round(number).run();
  }

  private final class Round {
    private final int number;
    private final String database;
    private final Dice dice;
    private final FamilyTables tables;

    Round(int number) {
      this.number = number;
      database = "families_" + number;
      dice = new Dice(seed, number);
      tables =
          new FamilyTables(dice, List.of(Family.values()).get(number % Family.values().length));
    }

    void run() {
      List<Engine> both = List.of(weft, oracle);
      both.forEach(engine -> engine.execute(EngineCall.internal(), "CREATE DATABASE " + database));
      try {
        tables.weftStatements.forEach(sql -> weft.execute(weftCall(), sql));
        tables.oracleStatements.forEach(sql -> oracle.execute(call(ORACLE_SETTINGS), sql));
        FamilyQuestions questions = new FamilyQuestions(dice, tables, this::oracleAnswers);
        for (int count = 0; count < QUERIES; count++) {
          ask(questions.query(), "");
        }
        for (int count = 0; count < CHANGES && change(questions.change()); ) {
          count++;
        }
      } finally {
        both.forEach(engine -> engine.execute(EngineCall.internal(), "DROP DATABASE " + database));
      }
    }

    private boolean oracleAnswers(String sql) {
      try {
        oracle.rows(call(ORACLE_SETTINGS), sql);
      } catch (WeftException _) {
        return false;
      }
      return true;
    }

    /** Whether the two still hold the same rows. */
    private boolean change(Sql change) {
      try {
        oracle.execute(call(ORACLE_SETTINGS), change.oracle());
      } catch (WeftException _) {
        refused.add("change");
        return false;
      }
      try {
        weft.execute(weftCall(), change.weft());
      } catch (WeftException failure) {
        return !failure.getMessage().contains(NO_MEMBER)
            && differed(change.weft(), failure.getMessage(), "no error");
      }
      return ask(ALL_ROWS, change.weft() + "; ");
    }

    private boolean ask(Question question, String after) {
      List<String> expected;
      try {
        expected =
            answer(oracle, call(ORACLE_SETTINGS), question.sql().oracle(), question.ordered());
      } catch (WeftException _) {
        if (!question.mayFail()) {
          refused.add(question.kind());
          return true;
        }
        expected = null;
      }
      EngineCall call = weftCall();
      String asked = after + question.sql().weft() + " -- " + call.settings();
      try {
        List<String> answer = answer(weft, call, question.sql().weft(), question.ordered());
        if (!answer.equals(expected)) {
          return differed(asked, answer, expected == null ? "an error" : expected);
        }
      } catch (WeftException failure) {
        if (failure.getMessage().contains(NO_MEMBER)) {
          refused.add(question.kind());
          return true;
        }
        if (expected != null
            || !failure.getMessage().matches("(?is).*(out of (the )?range|safely converted).*")) {
          return differed(asked, failure.getMessage(), expected);
        }
      }
      agreed.add(question.kind());
      return true;
    }

    private boolean differed(String asked, Object answer, Object expected) {
      differences.add(
          "Round %d of seed %d, on %s%n  %s%n  Weft: %s%n  ClickHouse: %s"
              .formatted(
                  number,
                  seed,
                  tables.types.stream().map(StoredType::name).toList(),
                  asked,
                  answer,
                  expected));
      return false;
    }

    private EngineCall weftCall() {
      Map<String, String> settings = new HashMap<>();
      settings.put("use_mpp_engine", "1");
      settings.put("sql_dialect", "standard");
      settings.put("mpp_pushdown", dice.pick("scan", "aggregate", "join"));
      settings.put("mpp_join_distribution", dice.pick("auto", "shuffle", "broadcast"));
      settings.put("mpp_block_rows", dice.pick("1", "3", "16384", "16384"));
      settings.put("mpp_force_spill", dice.pick("0", "0", "1"));
      return call(settings);
    }

    private EngineCall call(Map<String, String> settings) {
      return new EngineCall(database, Login.DEFAULT, database, settings, List.of());
    }
  }

  private static List<String> answer(Engine engine, EngineCall call, String sql, boolean ordered) {
    List<String> rows = new ArrayList<>();
    try (BlockStream stream = engine.stream(call, sql)) {
      for (Block block = stream.next(); block != null; block = stream.next()) {
        for (int row = 0; row < block.rows(); row++) {
          List<String> values = new ArrayList<>();
          for (Field field : stream.fields()) {
            values.add(
                text(
                    field.type().bare(),
                    Columns.valueAt(field.type(), block.column(values.size()), row)));
          }
          rows.add(String.join("|", values));
        }
      }
    }
    return ordered ? rows : rows.stream().sorted().toList();
  }

  /** A value without what only its type decides: a number's digits, or a time's zone. */
  private static String text(Type type, Value value) {
    return switch (value) {
      case Value.Null _ -> "NULL";
      case Value.Real(double number) -> plain(new BigDecimal(number));
      case Value.Bytes(byte[] bytes) -> SqlText.string(bytes);
      case Value.Items _ -> ValueFormatter.text(type, value);
      case Value.Whole(BigInteger stored) ->
          switch (type) {
            case Type.Decimal(_, int scale) -> plain(new BigDecimal(stored, scale));
            case Type.DateTime64(int precision, _) -> plain(new BigDecimal(stored, precision));
            case Type.Enumeration _ -> SqlText.string(ValueFormatter.text(type, value));
            default -> stored.toString();
          };
    };
  }

  private static String plain(BigDecimal number) {
    return number.stripTrailingZeros().toPlainString();
  }
}
