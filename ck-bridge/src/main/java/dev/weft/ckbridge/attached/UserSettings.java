package dev.weft.ckbridge.attached;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Maps;
import com.google.common.primitives.Doubles;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.trust.Login;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The settings that one user has on one server, and which of them that user may change.
 *
 * @param changed by the user's profile
 * @param implied what the server's release does where it lacks a setting
 * @param exceptions those that are locked; or, under {@code readonly = 1}, those that are not
 * @param bounds the least and the greatest value of those that have either, as text or empty
 */
public record UserSettings(
    Capabilities server,
    Map<String, String> changed,
    Function<String, @Nullable String> implied,
    boolean readOnly,
    Set<String> exceptions,
    Map<String, List<String>> bounds) {

  /** Asks in a single row, which no cap on a result's rows cuts. */
  static UserSettings of(
      Engine engine, Login login, Capabilities server, SettingDefaults defaults, boolean readOnly) {
    String bounded = "%s != '' OR %s != ''".formatted(bound(server, "min"), bound(server, "max"));
    List<Value> row =
        engine
            .rows(
                EngineCall.as(login),
                """
      SELECT groupArrayIf(name, changed), groupArrayIf(value, changed), groupArrayIf(name, %1$s != %2$s),
        groupArrayIf(name, %3$s), groupArrayIf(%4$s, %3$s), groupArrayIf(%5$s, %3$s) FROM system.settings"""
                    .formatted(
                        server.columnOr("settings", "readonly", readOnly ? "1" : "0"),
                        readOnly ? 1 : 0,
                        bounded,
                        bound(server, "min"),
                        bound(server, "max")))
            .getFirst();
    Map<String, String> greatest = Capabilities.pairs(row.get(3), row.get(5));
    Map<String, String> older = defaults.of(server.release());
    return new UserSettings(
        server,
        Capabilities.pairs(row.get(0), row.get(1)),
        name -> older.getOrDefault(name, defaults.own().defaults().get(name)),
        readOnly,
        Set.copyOf(Capabilities.texts(row.get(2))),
        Map.copyOf(
            Maps.transformEntries(
                Capabilities.pairs(row.get(3), row.get(4)),
                (name, least) -> List.of(least, greatest.getOrDefault(name, "")))));
  }

  private static String bound(Capabilities server, String column) {
    return server.hasColumn("settings", column) ? "ifNull(" + column + ", '')" : "''";
  }

  UserSettings with(String name, String value) {
    return new UserSettings(
        server,
        ImmutableMap.<String, String>builder().putAll(changed).put(name, value).buildKeepingLast(),
        implied,
        readOnly,
        exceptions,
        bounds);
  }

  /**
   * The value in force; null for a name that no ClickHouse here knows, such as a custom setting's.
   */
  @Nullable String value(String name) {
    String value = changed.getOrDefault(name, server.defaults().get(name));
    return value != null ? value : implied.apply(name);
  }

  /** Those of some settings that must be sent to take effect, and may be. */
  public Map<String, String> sendable(Map<String, String> wanted) {
    return Map.copyOf(
        Maps.filterEntries(
            wanted,
            entry ->
                !holds(entry.getKey(), entry.getValue())
                    && maySet(entry.getKey(), entry.getValue())));
  }

  /** Those of some settings that cannot be put in force. */
  public Set<String> unattainable(Map<String, String> wanted) {
    return ImmutableSortedSet.copyOf(
        Maps.filterEntries(
                wanted,
                entry ->
                    !holds(entry.getKey(), entry.getValue())
                        && !maySet(entry.getKey(), entry.getValue()))
            .keySet());
  }

  /** Whether the user can send a statement of this length. */
  public boolean takesLength(int bytes) {
    return maySet("max_query_size", Integer.toString(Integer.MAX_VALUE))
        || number(Objects.requireNonNullElse(value("max_query_size"), ""), 0) > bytes;
  }

  /** Whether the server's queries go through the analyzer that Weft's own engine has. */
  public boolean hasAnalyzer() {
    return holds("allow_experimental_analyzer", "1");
  }

  private boolean holds(String name, String wanted) {
    String value = value(name);
    if (name.equals("session_timezone") && "".equals(value) && wanted.equals(server.zone())) {
      return true;
    }
    return value != null && normal(value).equals(normal(wanted));
  }

  private static String normal(String value) {
    return value.equalsIgnoreCase("true") ? "1" : value.equalsIgnoreCase("false") ? "0" : value;
  }

  private boolean maySet(String name, String wanted) {
    if (!server.defaults().containsKey(name)) {
      return implied.apply(name) == null && !readOnly;
    }
    List<String> range = bounds.get(name);
    double value = number(wanted, Double.NaN);
    return readOnly == exceptions.contains(name)
        && (range == null
            || (value >= number(range.getFirst(), value)
                && value <= number(range.getLast(), value)
                // Under a greatest value, some releases take the 0 that stands for no limit to be
                // above it.
                && (value != 0 || range.getLast().isEmpty())));
  }

  private static double number(String text, double otherwise) {
    return Objects.requireNonNullElse(Doubles.tryParse(text), otherwise);
  }
}
