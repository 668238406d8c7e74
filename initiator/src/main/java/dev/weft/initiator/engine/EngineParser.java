package dev.weft.initiator.engine;

import com.google.common.collect.Maps;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.statement.Statements;
import dev.weft.plan.trust.Login;
import dev.weft.sql.lexer.Edit;
import dev.weft.sql.lexer.Phrase;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The embedded engine's own reading of a query, on which all checks rest. */
record EngineParser(Engine engine) {
  /**
   * The query as ClickHouse prints it, with names in place of parameters that stand for names. That
   * is what runs, so nothing can hide from a check in a comment or a quote.
   */
  Phrase printed(String sql, Map<String, String> settings) {
    Value printed;
    try {
      printed =
          engine
              .rows(call(settings), "SELECT formatQuerySingleLine(" + SqlText.string(sql) + ")")
              .getFirst()
              .getFirst();
    } catch (WeftException failure) {
      throw new WeftException(
          failure.clickHouseNumber(),
          failure.clickHouseName(),
          failure
              .getMessage()
              .replaceFirst(
                  "(?s):? (In scope SELECT formatQuery|while executing 'FUNCTION formatQuery).*",
                  ""));
    }
    return withNames(Phrase.of(SqlText.printed(printed)), settings);
  }

  /** The syntax tree, a line for each node. */
  String tree(Phrase printed, Map<String, String> settings) {
    return engine.rows(call(settings), "EXPLAIN AST " + printed.source()).stream()
        .map(row -> row.getFirst() + "\n")
        .collect(Collectors.joining());
  }

  private static Phrase withNames(Phrase query, Map<String, String> settings) {
    Map<Integer, Edit> edits = new TreeMap<>();
    for (int index = 0; index < query.size(); index++) {
      if (query.has(index, "{") && query.has(index + 2, ":", "Identifier", "}")) {
        String parameter = query.at(index + 1).text();
        String name = settings.get(Settings.PARAMETER + parameter);
        if (name == null) {
          throw new WeftException(
              ErrorCode.UNKNOWN_QUERY_PARAMETER,
              "The query parameter " + parameter + " is not set");
        }
        edits.put(index, new Edit(5, SqlText.identifier(name)));
      }
    }
    return edits.isEmpty() ? query : Phrase.of(Edit.apply(query, edits));
  }

  private static EngineCall call(Map<String, String> settings) {
    Map<String, String> relevant =
        new HashMap<>(
            Maps.filterKeys(settings, name -> name.matches("(max_(parser|ast)|param)_.*")));
    relevant.put("max_query_size", Integer.toString(4 * Statements.LONGEST_SQL));
    return new EngineCall("parse", Login.DEFAULT, relevant, List.of());
  }
}
