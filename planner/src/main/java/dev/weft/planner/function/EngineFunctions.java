package dev.weft.planner.function;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Dictionary;
import dev.weft.catalog.Names;
import dev.weft.catalog.ObjectName;
import dev.weft.ckbridge.AllowedFunctions;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineDictionaries;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.trust.Login;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Asks the master's own ClickHouse about its functions, and caches the answers. */
public final class EngineFunctions {
  /** A function, under the name that ClickHouse prefers. */
  public record Known(String name, boolean aggregate, boolean deterministic) {}

  private static final EngineCall CALL =
      new EngineCall("functions", Login.DEFAULT, SqlTemplate.PINNED_SETTINGS, List.of());
  private static final int REMEMBERED_CHARACTERS = 16 << 20;

  /**
   * A value in a plan is boxed, sent to every node, and perhaps copied into each row of a block.
   */
  private static final int SMALL_VALUE_BYTES = 4096;

  /** ClickHouse calls these deterministic, but they stall the thread, or run other SQL. */
  private static final Set<String> WITH_EFFECTS =
      Set.of(
          "sleep",
          "sleepEachRow",
          "eval",
          "logTrace",
          "in",
          "globalIn",
          "notIn",
          "globalNotIn",
          "nullIn",
          "notNullIn");

  private final Engine engine;
  private final EngineDictionaries dictionaries;
  private final Map<String, Known> functions = new HashMap<>();
  private final Set<String> varying = new HashSet<>();
  private final List<String> combinators = new ArrayList<>();
  private final Cache<String, List<List<Value>>> answers =
      Caffeine.newBuilder()
          .maximumWeight(REMEMBERED_CHARACTERS)
          .<String, List<List<Value>>>weigher(
              (sql, rows) -> sql.length() + rows.toString().length())
          .build();

  public EngineFunctions(Engine engine) {
    this.engine = engine;
    this.dictionaries = new EngineDictionaries(engine);
    AllowedFunctions allowed = new AllowedFunctions(engine);
    for (List<Value> row :
        engine.rows(
            CALL,
            "SELECT name, if(alias_to = '', name, alias_to), is_aggregate, coalesce(deterministic, 0) FROM system.functions")) {
      String name = row.get(1).toString();
      boolean aggregate = row.get(2).equals(Value.of(1));
      if (!aggregate && !row.get(3).equals(Value.of(1))) {
        varying.add(row.getFirst().toString());
      }
      functions.put(
          row.getFirst().toString(),
          new Known(
              name,
              aggregate,
              aggregate
                  || (row.get(3).equals(Value.of(1))
                      && !WITH_EFFECTS.contains(name)
                      && !allowed.refuses(name))));
    }
    engine
        .rows(CALL, "SELECT name FROM system.aggregate_function_combinators WHERE NOT is_internal")
        .forEach(row -> combinators.add(row.getFirst().toString()));
  }

  /** A function, or an aggregate with combinators after its name. */
  public Optional<Known> find(String name) {
    Known exact = functions.get(name);
    if (exact != null) {
      return Optional.of(functions.getOrDefault(exact.name(), exact));
    }
    for (String combinator : combinators) {
      int stem = name.length() - combinator.length();
      if (stem > 0 && name.regionMatches(true, stem, combinator, 0, combinator.length())) {
        Optional<Known> base = find(name.substring(0, stem)).filter(Known::aggregate);
        if (base.isPresent()) {
          return Optional.of(new Known(base.get().name() + combinator, true, true));
        }
      }
    }
    return Names.find(name, functions).map(known -> functions.getOrDefault(known.name(), known));
  }

  /**
   * The name by which every process's ClickHouse knows a dictionary. It is an error if the
   * catalog's reader may not read that.
   */
  public String dictionary(ObjectName name, Catalog catalog) {
    Dictionary dictionary = Dictionary.named(name, catalog);
    dictionaries.declare(dictionary);
    return dictionary.engineName();
  }

  /** Whether two calls with the same arguments may give different values. */
  public boolean isVolatile(String name) {
    return varying.contains(name);
  }

  public Set<String> names() {
    return functions.keySet();
  }

  /** The type of an expression over these columns, as ClickHouse spells it. */
  public String typeOf(String expression, List<Field> columns) {
    return typeOf(expression, columns, this::ask);
  }

  static String typeOf(
      String expression, List<Field> columns, Function<String, List<List<Value>>> engine) {
    return engine
        .apply("DESCRIBE (SELECT " + expression + " AS result" + from(columns) + ")")
        .getFirst()
        .get(1)
        .toString();
  }

  /** The value of a constant expression, or of an aggregate over no rows of these columns. */
  Value valueOf(String expression, List<Field> columns) {
    return ask("SELECT " + expression + from(columns)).getFirst().getFirst();
  }

  /** The value of a constant expression, unless it is much larger than the expression's text. */
  Optional<Value> smallValueOf(String expression) {
    long mostBytes = SMALL_VALUE_BYTES + (long) Long.BYTES * expression.length();
    return ask(
            "SELECT result FROM (SELECT "
                + expression
                + " AS result) WHERE ifNull(byteSize(result), 0) <= "
                + mostBytes)
        .stream()
        .findFirst()
        .map(List::getFirst);
  }

  private static String from(List<Field> columns) {
    String structure =
        columns.stream()
            .map(column -> column.name() + " " + column.type().sql())
            .collect(Collectors.joining(", "));
    return columns.isEmpty() ? "" : " FROM null(" + SqlText.string(structure) + ")";
  }

  private List<List<Value>> ask(String sql) {
    try {
      return answers.get(sql, _ -> engine.rows(CALL, sql));
    } catch (WeftException refused) {
      // ClickHouse ends by quoting the question, which the user did not write.
      String reason =
          refused
              .getMessage()
              .replaceFirst("(?s)[:.]? (In scope|While processing|while executing) .*", "");
      throw new WeftException(ErrorCode.BAD_ARGUMENTS, reason, refused);
    }
  }
}
