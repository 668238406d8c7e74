package dev.weft.planner.outside;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.weft.block.Field;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Table;
import dev.weft.plan.outside.Source;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Expression;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The calls of table functions in one query, each of which is given a table for that query alone.
 */
public final class TableFunctions {
  /** No database of a user's can have this name. */
  public static final String DATABASE = "weft_scratch";

  private record Call(String name, Source source, String columns) {}

  private final List<Call> calls = new ArrayList<>();

  /**
   * Takes note of a call, if it is one of an outside source, and gives its table's name in {@link
   * #DATABASE}.
   */
  public Optional<String> add(Expression.Call call) {
    return Source.Kind.named(call.name())
        .map(
            kind -> {
              String name = call.name() + (calls.isEmpty() ? "" : "_" + (calls.size() + 1));
              List<String> arguments = Source.arguments(call.arguments());
              // The function takes its columns among the arguments of its engine.
              int place =
                  kind == Source.Kind.MONGODB
                      ? (arguments.size() < 5 ? 2 : 5)
                      : IntStream.range(2, arguments.size())
                          .filter(index -> kind.hasFiles() && arguments.get(index).contains(" "))
                          .findFirst()
                          .orElse(arguments.size());
              String columns = place < arguments.size() ? arguments.remove(place) : "";
              calls.add(new Call(name, Source.of(kind, arguments), columns));
              return name;
            });
  }

  public boolean isEmpty() {
    return calls.isEmpty();
  }

  /** The catalog with their tables. It blocks. */
  public Catalog addTo(Catalog catalog, SessionState session, OutsideTables outside) {
    if (calls.isEmpty()) {
      return catalog;
    }
    catalog.kind().requireTableFunctions();
    Map<String, Table> tables = new HashMap<>();
    for (Call call : calls) {
      OutsideTables.requirePrivilege(
          call.source().kind(), catalog.accounts().rights(session.login()));
      List<Field> fields =
          outside.columns(
              call.source(),
              call.name() + "()",
              call.columns().isEmpty()
                  ? List.of()
                  : outside.declared(Parser.columns(call.columns())),
              session.settings().ofClickHouse());
      // Equal calls share their statistics.
      long id =
          Hashing.farmHashFingerprint64().hashString(call.source().sql(), UTF_8).asLong()
              | Long.MIN_VALUE;
      tables.put(
          call.name(), OutsideTables.table(id, "", call.name() + "()", call.source(), fields));
    }
    Map<String, Database> databases = new HashMap<>(catalog.databases());
    databases.put(DATABASE, new Database(DATABASE, tables));
    return catalog.withDatabases(databases);
  }
}
