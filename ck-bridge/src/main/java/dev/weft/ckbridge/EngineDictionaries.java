package dev.weft.ckbridge;

import dev.weft.block.type.SqlText;
import dev.weft.catalog.Dictionary;
import dev.weft.plan.trust.Login;
import dev.weft.sql.text.Scripts;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The dictionaries in one process's ClickHouse. Each reads a view, which is pointed at new rows
 * before a load. A master's have no rows, and only tell types. None outlasts its process.
 */
public final class EngineDictionaries {
  private static final EngineCall CALL =
      new EngineCall(
          "dictionaries",
          Login.DEFAULT,
          Map.of("max_query_size", Integer.toString(Scripts.LONGEST_SQL)),
          List.of());

  private final Engine engine;
  private final Set<String> declared = new HashSet<>();

  public EngineDictionaries(Engine engine) {
    this.engine = engine;
  }

  /** Makes an empty one, unless it exists. */
  public synchronized void declare(Dictionary dictionary) {
    if (!declared.contains(dictionary.engineName())) {
      String columns =
          dictionary.attributes().stream()
              .map(attribute -> SqlText.identifier(attribute.name()) + " " + attribute.type())
              .collect(Collectors.joining(", "));
      create(dictionary, "CREATE VIEW IF NOT EXISTS", "null(" + SqlText.string(columns) + ")");
      declared.add(dictionary.engineName());
    }
  }

  /** Has ClickHouse judge a new definition. */
  public synchronized void check(Dictionary dictionary) {
    try {
      declare(dictionary);
      run("SYSTEM RELOAD DICTIONARY " + dictionary.engineName());
    } finally {
      // If the statement fails, another may get its id.
      drop(dictionary.engineName());
      declared.remove(dictionary.engineName());
    }
  }

  /**
   * Replaces a dictionary's rows in one step by those of a table expression, or leaves them as they
   * were.
   */
  public void load(Dictionary dictionary, String rows) {
    create(dictionary, "CREATE OR REPLACE VIEW", rows);
    run("SYSTEM RELOAD DICTIONARY " + dictionary.engineName());
  }

  /** Of rows with one key the first counts, so every node must read them in one order. */
  private void create(Dictionary dictionary, String verb, String rows) {
    String view = source(dictionary.engineName());
    run("CREATE DATABASE IF NOT EXISTS " + Dictionary.ENGINE_DATABASE + " ENGINE = Memory");
    run(
        "%s %s AS SELECT * FROM %s ORDER BY sipHash64(toString(tuple(*)))"
            .formatted(verb, view, rows));
    run(
        "CREATE DICTIONARY IF NOT EXISTS %s (%s) %s SOURCE(CLICKHOUSE(DB %s TABLE %s)) LIFETIME(0)"
            .formatted(
                dictionary.engineName(),
                dictionary.attributes().stream()
                    .map(Dictionary.Attribute::loaded)
                    .collect(Collectors.joining(", ")),
                dictionary.keyAndLayout(),
                SqlText.string(Dictionary.ENGINE_DATABASE),
                SqlText.string(view.substring(view.indexOf('.') + 1))));
  }

  public void drop(String engineName) {
    run("DROP DICTIONARY IF EXISTS " + engineName);
    run("DROP VIEW IF EXISTS " + source(engineName));
  }

  private static String source(String engineName) {
    return engineName + "_rows";
  }

  private void run(String sql) {
    engine.execute(CALL, sql);
  }
}
