package dev.weft.deploy.replay;

import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.Server;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.attached.Capabilities;
import dev.weft.ckbridge.server.ServerAccess;
import dev.weft.ckbridge.server.ServerEngine;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.text.Scripts;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Groups SELECTs that differ only in their literals. All other statements are left out, and so are
 * SELECTs of nothing but system tables.
 */
public final class QueryShapes {
  /** Of one server's log, the costliest first. */
  private static final int MOST_LOGGED = 5_000;

  /** Lists of any length have one shape. */
  private static final Pattern LIST = Pattern.compile("\\?(\\s*,\\s*\\?)++");

  /**
   * @param example that of its texts which took the most time
   * @param database the current one; or empty for the user's
   * @param seconds of all its runs in the log; 0 if it is from a script
   */
  public record Shape(
      Statement.Select example, String database, long runs, double seconds, double exampleSeconds) {
    Shape plus(Shape other) {
      Shape costlier = other.exampleSeconds > exampleSeconds ? other : this;
      return new Shape(
          costlier.example,
          database,
          runs + other.runs,
          seconds + other.seconds,
          costlier.exampleSeconds);
    }
  }

  private final String usualDatabase;
  private final Map<List<String>, Shape> shapes = new LinkedHashMap<>();

  public QueryShapes(String usualDatabase) {
    this.usualDatabase = usualDatabase;
  }

  /** The costliest first; and of a script's, the commonest. */
  public List<Shape> all() {
    return shapes.values().stream()
        .sorted(
            Comparator.comparingDouble(Shape::seconds).thenComparingLong(Shape::runs).reversed())
        .toList();
  }

  /** A USE in it sets the database of the queries that follow. */
  public void addScript(Path file) throws IOException {
    String database = "";
    try (InputStream script = Files.newInputStream(file)) {
      for (String sql :
          Scripts.split(
              Scripts.decode(ByteBuffer.wrap(script.readNBytes(Scripts.LONGEST_SQL + 1))),
              Dialect.CLICKHOUSE)) {
        Statement statement = Parser.statement(sql.strip(), Dialect.CLICKHOUSE);
        database = statement instanceof Statement.Use(String name) ? name : database;
        add(statement, database, 1, 0);
      }
    }
  }

  /**
   * @param notes is told of each server whose log cannot be read
   */
  public void addLogs(List<Server> servers, ServerAccess access, int days, Consumer<String> notes) {
    for (Server server : servers) {
      try (ServerEngine engine = new ServerEngine(URI.create(server.url()), access)) {
        for (List<Value> row :
            engine.rows(
                EngineCall.as(access.account()),
                logQuery(Capabilities.of(engine, access.account()), days))) {
          add(
              SqlText.printed(row.get(0)),
              row.get(1).toString(),
              Value.whole(row.get(2)),
              (double) Value.whole(row.get(3)) / 1000);
        }
      } catch (WeftException failure) {
        notes.accept(
            "The log of %s cannot be read: %s".formatted(server.name(), failure.getMessage()));
      }
    }
  }

  /** The queries that finished, and that clients other than Weft sent. */
  private static String logQuery(Capabilities server, int days) {
    return """
      SELECT argMax(query, query_duration_ms), %1$s AS in_database, count(), sum(query_duration_ms) AS milliseconds FROM system.query_log
      WHERE event_date >= today() - %2$d AND event_time >= now() - %2$d * 86400 AND toInt8(type) = 2 AND is_initial_query AND %3$s
        AND NOT startsWith(query_id, %6$s)
      GROUP BY %4$s, in_database ORDER BY milliseconds DESC LIMIT %5$d"""
        .formatted(
            server.columnOr("query_log", "current_database", "materialize('')"),
            days,
            server.hasColumn("query_log", "query_kind")
                ? "query_kind = 'Select'"
                : "positionCaseInsensitive(query, 'select') > 0",
            server.columnOr("query_log", "normalized_query_hash", "query"),
            MOST_LOGGED,
            SqlText.string(ServerEngine.ID_PREFIX));
  }

  private void add(String sql, String database, long runs, double seconds) {
    try {
      add(Parser.statement(sql, Dialect.CLICKHOUSE), database, runs, seconds);
    } catch (WeftException _) {
      // A log cuts long texts short.
    }
  }

  private void add(Statement statement, String logged, long runs, double seconds) {
    String database = logged.isEmpty() ? usualDatabase : logged;
    if (!(statement instanceof Statement.Select select)
        || select.isExplain()
        || (!(select.query() instanceof Query.Opaque)
            && Query.tablesIn(select)
                .allMatch(
                    name -> name.databaseOr(database).matches("(?i)system|information_schema")))) {
      return;
    }
    SqlPrinter shape = new SqlPrinter(Dialect.CLICKHOUSE);
    select
        .query()
        .find(Expression.Literal.class)
        .forEach(literal -> shape.replace(literal.span(), "?"));
    shapes.merge(
        List.of(database, LIST.matcher(shape.print(select.query().span())).replaceAll("?")),
        new Shape(select, database, runs, seconds, seconds),
        Shape::plus);
  }
}
