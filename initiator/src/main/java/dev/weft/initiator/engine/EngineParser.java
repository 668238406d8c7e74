package dev.weft.initiator.engine;

import com.google.common.collect.Maps;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import dev.weft.sql.Dialect;
import dev.weft.sql.text.QueryParameter;
import dev.weft.sql.text.Scripts;
import dev.weft.sql.text.TextEdits;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Has the embedded engine print a query, so that all checks rest on its own reading. */
record EngineParser(Engine engine) {
  /** It has names in place of the parameters that stand for names. */
  PrintedQuery printed(String sql, Map<String, String> settings) {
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
    return PrintedQuery.of(withNames(SqlText.printed(printed), settings));
  }

  private static String withNames(String sql, Map<String, String> settings) {
    if (sql.indexOf('{') < 0) {
      return sql;
    }
    TextEdits edits = new TextEdits();
    QueryParameter.in(sql, Dialect.CLICKHOUSE).stream()
        .filter(QueryParameter::isName)
        .forEach(
            parameter ->
                edits.replace(
                    parameter.span(),
                    SqlText.identifier(
                        parameter.valueIn(name -> settings.get(Settings.PARAMETER + name)))));
    return edits.applyTo(sql);
  }

  private static EngineCall call(Map<String, String> settings) {
    Map<String, String> relevant =
        new HashMap<>(
            Maps.filterKeys(settings, name -> name.matches("(max_(parser|ast)|param)_.*")));
    relevant.put("max_query_size", Integer.toString(4 * Scripts.LONGEST_SQL));
    return new EngineCall("parse", Login.DEFAULT, relevant, List.of());
  }
}
