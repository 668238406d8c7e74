package dev.weft.initiator.session;

import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.message.ClientReply;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.text.LikePatterns;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The answers to the SHOW statements about sessions and connections. */
final class StateTables {
  private static final Type OPTIONAL_TEXT = Types.STRING.nullable();

  private StateTables() {}

  static Result processes(List<ClientReply.ConnectionReport> connections) {
    return new ListedRows(
        List.of(
            new Field("Id", Types.INT64),
            text("User"),
            text("Host"),
            text("db"),
            text("Command"),
            new Field("Time", Types.INT64),
            text("State"),
            new Field("Info", OPTIONAL_TEXT),
            new Field("Query_id", OPTIONAL_TEXT),
            text("Node")),
        connections.stream().map(StateTables::process).toList());
  }

  private static List<Value> process(ClientReply.ConnectionReport connection) {
    boolean idle = connection.sql() == null;
    return List.of(
        Value.of(connection.id()),
        Value.of(connection.user()),
        Value.of(connection.host()),
        Value.of(connection.database()),
        Value.of(idle ? "Sleep" : "Query"),
        Value.of(connection.seconds()),
        Value.of(idle ? "" : "executing"),
        optional(connection.sql()),
        optional(connection.queryId()),
        Value.of(connection.node()));
  }

  static Result settings(Settings settings, boolean onlyChanged, String pattern) {
    Map<String, String> values = new TreeMap<>(settings.ofClickHouse());
    Settings.DECLARED.forEach(setting -> values.put(setting.name(), settings.text(setting)));
    if (onlyChanged) {
      values.keySet().retainAll(settings.changed().keySet());
    }
    Predicate<String> like = LikePatterns.compile(pattern, true);
    return new ListedRows(
        List.of(text("name"), text("value")),
        values.entrySet().stream()
            .filter(entry -> like.test(entry.getKey()))
            .map(entry -> List.of(Value.of(entry.getKey()), Value.of(entry.getValue())))
            .toList());
  }

  /**
   * What would be a warning in MySQL is an error in Weft, so the only one is that of a partial
   * answer.
   */
  static Result warnings(Optional<String> warning) {
    return new ListedRows(
        List.of(text("Level"), new Field("Code", Types.UINT32), text("Message")),
        warning.stream()
            .map(
                text ->
                    List.of(
                        Value.of("Warning"),
                        Value.of(ErrorCode.ENGINE_ERROR.mysqlNumber()),
                        Value.of(text)))
            .toList());
  }

  static Result warningCount(Optional<String> warning) {
    return new ListedRows(
        List.of(new Field("@@session.warning_count", Types.INT64)),
        List.of(List.of(Value.of(warning.stream().count()))));
  }

  private static Field text(String name) {
    return new Field(name, Types.STRING);
  }

  private static Value optional(@Nullable String text) {
    return text == null ? Value.NULL : Value.of(text);
  }
}
