package dev.weft.initiator.insert;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineErrors;
import dev.weft.ckbridge.input.CarriedValues;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.plan.settings.SessionState;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.BiFunction;
import java.util.function.IntFunction;

/** Evaluates expressions over the rows of an INSERT, in the node's own ClickHouse. */
final class RowEvaluator {
  static final Type NOW_TYPE = new Type.DateTime64(6, "");

  private final Engine engine;
  private final String id;
  private final SessionState session;
  private final MasterClient master;
  private final Value now;

  RowEvaluator(Engine engine, MasterClient master, String id, SessionState session) {
    this(
        engine,
        master,
        id,
        session,
        Value.of(ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now())));
  }

  private RowEvaluator(
      Engine engine, MasterClient master, String id, SessionState session, Value now) {
    this.engine = engine;
    this.master = master;
    this.id = id;
    this.session = session;
    this.now = now;
  }

  MasterClient master() {
    return master;
  }

  /** The statement's start, as a {@link #NOW_TYPE}. */
  Value now() {
    return now;
  }

  /** A call that keeps rows in order, with the user's settings. */
  EngineCall call(List<EngineCall.TemporaryTable> tables) {
    Map<String, String> settings = new HashMap<>(session.settings().ofClickHouse());
    // Only an attached server knows these.
    settings.keySet().removeIf(name -> name.matches("(SQL|custom)_.*|role|profile"));
    settings.put("max_threads", "1");
    settings.put("max_query_size", "0");
    settings.put("cast_string_to_dynamic_use_inference", "1");
    return new EngineCall(id, session.login(), settings, tables);
  }

  /** The value of each expression in each row. Opaque inputs are seen in their declared types. */
  NativeBlock select(String expressions, List<Field> inputs, Block rows) {
    if (inputs.isEmpty()) {
      return query(
          "SELECT " + expressions + " FROM numbers(" + rows.rows() + ")", List.of(), rows.rows());
    }
    List<Field> carried = new ArrayList<>();
    StringJoiner columns = new StringJoiner(", ");
    for (Field input : inputs) {
      String name = "weft_" + carried.size();
      carried.add(new Field(name, CarriedValues.carrier(input.type())));
      columns.add(
          (CarriedValues.is(input.type()) ? CarriedValues.decode(name, input.type().bare()) : name)
              + " AS "
              + SqlText.identifier(input.name()));
    }
    return query(
        "SELECT " + expressions + " FROM (SELECT " + columns + " FROM weft_rows)",
        List.of(new EngineCall.TemporaryTable("weft_rows", carried, List.of(rows))),
        rows.rows());
  }

  /**
   * Evaluates the first {@code rows} rows. ClickHouse does not say which row fails, so after a
   * failure this searches for the shortest prefix that does.
   */
  static <T> T namingRow(
      int rows,
      IntFunction<T> onFirstRows,
      BiFunction<Integer, WeftException, WeftException> blame) {
    WeftException failure;
    try {
      return onFirstRows.apply(rows);
    } catch (WeftException first) {
      failure = first;
    }
    int good = 0;
    int bad = rows;
    while (failure.code() != ErrorCode.QUERY_WAS_CANCELLED && bad - good > 1) {
      int middle = (good + bad) >>> 1;
      try {
        T _ = onFirstRows.apply(middle);
        good = middle;
      } catch (WeftException earlier) {
        failure = earlier;
        bad = middle;
      }
    }
    throw blame.apply(bad - 1, failure);
  }

  private NativeBlock query(String sql, List<EngineCall.TemporaryTable> tables, int rows) {
    List<Block> blocks = new ArrayList<>();
    try (BlockStream stream = engine.stream(call(tables), sql)) {
      long seen = 0;
      for (Block block = stream.next(); block != null && seen <= rows; block = stream.next()) {
        blocks.add(block);
        seen += block.rows();
      }
      if (seen != rows) {
        throw new WeftException(
            ErrorCode.BAD_ARGUMENTS, "An expression must give one value for each row");
      }
      return new NativeBlock(stream.fields(), Block.concatenate(blocks));
    } catch (WeftException failure) {
      throw EngineErrors.plain(failure);
    }
  }

  /** Computes an expression over rows of one column, as ClickHouse reads them after VALUES. */
  NativeBlock parse(String expression, Field column, List<String> rows) {
    return query(
        "SELECT %s FROM format(Values, %s, %s) "
            .formatted(
                expression,
                SqlText.string(column.name() + " " + column.type().sql()),
                SqlText.string(String.join(", ", rows))),
        List.of(),
        rows.size());
  }

  RowEvaluator as(SessionState other) {
    return new RowEvaluator(engine, master, id, other, now);
  }
}
