package dev.weft.initiator.session;

import dev.weft.block.Field;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.message.ClientReply;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.Settings;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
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

  static Result variables(Settings settings, List<String> patterns) {
    Map<String, String> values = declared(settings);
    MySqlVariables.names().forEach(name -> values.put(name, MySqlVariables.value(name, settings)));
    return matching("Variable_name", "Value", values, patterns);
  }

  static Result settings(Settings settings, boolean onlyChanged, List<String> patterns) {
    Map<String, String> values = declared(settings);
    values.putAll(settings.ofClickHouse());
    if (onlyChanged) {
      values.keySet().retainAll(settings.changed().keySet());
    }
    return matching("name", "value", values, patterns);
  }

  /** What would be a warning in MySQL is an error in Weft, so there are none. */
  static Result warnings() {
    return new ListedRows(
        List.of(text("Level"), new Field("Code", Types.UINT32), text("Message")), List.of());
  }

  private static Map<String, String> declared(Settings settings) {
    Map<String, String> values = new TreeMap<>();
    Settings.DECLARED.forEach(setting -> values.put(setting.name(), settings.text(setting)));
    return values;
  }

  private static Result matching(
      String nameTitle, String valueTitle, Map<String, String> values, List<String> patterns) {
    return new ListedRows(
        List.of(text(nameTitle), text(valueTitle)),
        values.entrySet().stream()
            .filter(entry -> patterns.stream().anyMatch(pattern -> like(entry.getKey(), pattern)))
            .map(entry -> List.of(Value.of(entry.getKey()), Value.of(entry.getValue())))
            .toList());
  }

  /** LIKE in any case, without backtracking: bit i is set if the pattern so far fits i letters. */
  private static boolean like(String name, String pattern) {
    BitSet fits = new BitSet();
    fits.set(0);
    for (int index = 0; index < pattern.length() && !fits.isEmpty(); index++) {
      char symbol = pattern.charAt(index);
      if (symbol == '%') {
        fits.set(fits.nextSetBit(0), name.length() + 1);
        continue;
      }
      index += symbol == '\\' && index + 1 < pattern.length() ? 1 : 0;
      for (int end = name.length(); end > 0; end--) {
        fits.set(
            end,
            fits.get(end - 1)
                && (symbol == '_' || name.regionMatches(true, end - 1, pattern, index, 1)));
      }
      fits.clear(0);
    }
    return fits.get(name.length());
  }

  private static Field text(String name) {
    return new Field(name, Types.STRING);
  }

  private static Value optional(@Nullable String text) {
    return text == null ? Value.NULL : Value.of(text);
  }
}
