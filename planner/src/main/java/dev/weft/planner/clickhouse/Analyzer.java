package dev.weft.planner.clickhouse;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.weft.block.Field;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.HiddenExpressions;
import dev.weft.plan.message.ReadCounts;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import dev.weft.planner.logical.Planning;
import dev.weft.sql.RawBytes;
import dev.weft.sql.text.Scripts;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Asks the master's ClickHouse about one query, under that query's settings; or an attached server,
 * if the query needs what only that has.
 */
final class Analyzer {
  /** Analysis folds constants, and runs the scalar subqueries that read no table. */
  private static final String MOST_SECONDS = "10";

  private static final Pattern QUOTATION =
      Pattern.compile("(?s)[:.]? (In scope|While processing|while executing).*");

  private final Engine engine;
  private final EngineCall call;
  private final Planning planning;
  private boolean onServer;

  Analyzer(Engine engine, Planning planning) {
    this.planning = planning;
    Map<String, String> all = planning.session().settings().ofClickHouse();
    all.forEach(HiddenExpressions::checkSetting);
    all.keySet().removeAll(SqlTemplate.OF_WHOLE_QUERY);
    all.keySet().removeAll(ReadCounts.CAPS);
    all.putAll(SqlTemplate.ANY_TYPE);
    all.putAll(
        Map.of(
            "max_execution_time",
            MOST_SECONDS,
            "enable_scalar_subquery_optimization",
            "0",
            "describe_compact_output",
            "1",
            "describe_include_subcolumns",
            "0",
            "max_query_size",
            Integer.toString(4 * Scripts.LONGEST_SQL),
            "readonly",
            "2"));
    this.engine = engine;
    this.call = new EngineCall("analysis", Login.DEFAULT, all, List.of());
  }

  /**
   * Has the attached server answer from now on. The text of a query tree is no stable format, so
   * its release must be of the same year.
   */
  void askServer() {
    String year = "SELECT splitByChar('.', version())[1]";
    Unsupported.refuseIf(
        !engine.rows(call, year).equals(planning.askServer(year, Map.of())),
        "A dictionary or an SQL function on this release of ClickHouse");
    onServer = true;
  }

  boolean isOnServer() {
    return onServer;
  }

  /**
   * The first pass only resolves. Later ones rewrite for speed, which is for each scan's server to
   * do.
   */
  QueryTree tree(String query) {
    return QueryTree.read(
        ask("EXPLAIN QUERY TREE passes = 1 " + query).stream()
            .map(row -> RawBytes.decode(ByteBuffer.wrap(((Value.Bytes) row.getFirst()).bytes())))
            .toList());
  }

  List<Field> describe(String query) {
    return describe(query, "");
  }

  private List<Field> describe(String query, String moreSettings) {
    return ask("DESCRIBE (" + query + ") SETTINGS print_pretty_type_names = 0" + moreSettings)
        .stream()
        .map(row -> new Field(row.getFirst().toString(), ExactTypes.parse(row.get(1).toString())))
        .toList();
  }

  /**
   * The result's columns under the names that the user's server gives them. With the old analyzer,
   * that names many an expression otherwise.
   */
  List<Field> asOnServer(String query, List<Field> fields) {
    if (!planning.session().settings().isOn(Settings.OLD_ANALYZER)) {
      return fields;
    }
    List<Field> old;
    try {
      old = describe(query, ", enable_analyzer = 0");
    } catch (WeftException _) {
      // It has no answer to differ from.
      return fields;
    }
    Unsupported.refuseIf(
        old.size() != fields.size(), "A query whose columns the old analyzer finds otherwise");
    return Streams.zip(
            old.stream(), fields.stream(), (named, typed) -> new Field(named.name(), typed.type()))
        .toList();
  }

  /** The types that a UNION of rows of these types has. */
  List<Type> commonTypes(List<List<Type>> rows) {
    List<List<Type>> distinct = rows.stream().distinct().toList();
    return distinct.size() == 1
        ? distinct.getFirst()
        : Field.types(
            describe(
                distinct.stream()
                    .map(types -> "SELECT * FROM null(" + SqlText.string(structure(types)) + ")")
                    .collect(Collectors.joining(" UNION ALL "))));
  }

  private static String structure(List<Type> types) {
    return IntStream.range(0, types.size())
        .mapToObj(index -> "c" + index + " " + types.get(index).sql())
        .collect(Collectors.joining(", "));
  }

  private List<List<Value>> ask(String sql) {
    try {
      return onServer
          ? planning.askServer(
              sql, Maps.filterKeys(call.settings(), name -> !name.equals("readonly")))
          : engine.rows(call, sql);
    } catch (WeftException refused) {
      // ClickHouse ends by quoting the text with the stand-ins, which the user did not write.
      throw new WeftException(
          refused.clickHouseNumber(),
          refused.clickHouseName(),
          QUOTATION.matcher(refused.getMessage()).replaceFirst(""));
    }
  }
}
