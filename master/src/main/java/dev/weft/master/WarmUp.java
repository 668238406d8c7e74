package dev.weft.master;

import dev.weft.block.Field;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.Engine;
import dev.weft.plan.codec.MessageCodec;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import dev.weft.planner.QueryPlanner;
import dev.weft.planner.estimate.Statistics;
import dev.weft.sql.parser.Parser;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Plans queries over made-up tables, so that a client's first is not the one that loads and
 * compiles the planner.
 */
public final class WarmUp {
  private static final int ROUNDS = 8;
  private static final List<String> QUERIES =
      List.of(
          "SELECT name, price FROM facts WHERE id = 7",
          """
      WITH totals AS (SELECT other, sum(price * (1 - price)) AS total FROM facts GROUP BY other)
      SELECT f.name, year(f.day), avg(t.total), count(DISTINCT f.other), rank() OVER (ORDER BY f.name)
      FROM facts f JOIN facts g ON g.id = f.other LEFT JOIN totals t ON t.other = g.other
      WHERE f.day BETWEEN DATE '2020-01-01' AND DATE '2020-01-01' + INTERVAL '1' YEAR AND g.name IN ('a', 'b')
        AND NOT EXISTS (SELECT * FROM totals u WHERE u.other = f.id) AND f.name LIKE 'x%'
      GROUP BY ROLLUP (f.name, year(f.day)) ORDER BY 3 DESC LIMIT 10
      """);

  private WarmUp() {}

  public static void run(Engine engine) {
    List<TableColumn> columns =
        Stream.of(
                new Field("id", Types.INT64),
                new Field("other", Types.INT64),
                new Field("name", Types.STRING),
                new Field("day", Types.DATE),
                new Field("price", new Type.Decimal(15, 2)))
            .map(
                field ->
                    new TableColumn(field.name(), field.type(), TableColumn.Kind.ORDINARY, "", ""))
            .toList();
    Table facts =
        new Table(
            0,
            Catalog.DEFAULT_DATABASE,
            "facts",
            columns,
            "MergeTree",
            "",
            List.of("id"),
            new Distribution.Hash(List.of("id"), 2));
    Catalog catalog =
        new Catalog(
            0,
            Map.of(facts.database(), new Database(facts.database(), Map.of(facts.name(), facts))),
            Map.of(),
            Map.of("a", "", "b", ""));
    QueryPlanner planner = new QueryPlanner(Statistics.GUESSED, engine);
    SessionState session =
        new SessionState(Login.DEFAULT, facts.database(), Settings.DEFAULTS.standard());
    for (int round = 0; round < ROUNDS; round++) {
      QUERIES.forEach(
          sql ->
              MessageCodec.pack(
                  new MasterReply.Planned(
                      planner.plan(
                          Parser.query(sql, session.settings().get(Settings.SQL_DIALECT)),
                          session,
                          catalog))));
    }
  }
}
