package dev.weft.ckbridge.attached;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Streams;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.trust.Login;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * What one ClickHouse has. What it cannot list is told by its release.
 *
 * @param zone its own time zone, regardless of any {@code session_timezone}
 * @param defaults the default of each setting
 * @param functions their names; those that take any letter case are there in lower case too
 * @param systemColumns as {@code table.column}, for the tables of {@code system} that the account
 *     may see
 * @param tlsPort that of its native protocol over TLS; 0 if it has none, or cannot tell
 */
public record Capabilities(
    Release release,
    String zone,
    Map<String, String> defaults,
    Set<String> functions,
    List<String> combinators,
    Set<String> systemColumns,
    int tlsPort) {

  public static Capabilities of(Engine server, Login account) {
    Function<String, List<List<Value>>> ask = sql -> server.rows(EngineCall.as(account), sql);
    // Each answer is one row, which no cap on a result's rows cuts.
    List<Value> lists =
        ask.apply(
                """
      SELECT version(),
        (SELECT groupArray(name) FROM system.functions),
        (SELECT groupArrayIf(lower(name), case_insensitive) FROM system.functions),
        (SELECT groupArray(name) FROM system.aggregate_function_combinators),
        (SELECT groupArray(concat(table, '.', name)) FROM system.columns WHERE database = 'system'
          AND table IN ('settings', 'databases', 'tables', 'columns', 'parts', 'replicas', 'query_log'))""")
            .getFirst();
    Set<String> functions =
        ImmutableSet.<String>builder()
            .addAll(texts(lists.get(1)))
            .addAll(texts(lists.get(2)))
            .build();
    Set<String> columns = Set.copyOf(texts(lists.get(4)));
    List<Value> row =
        ask.apply(
                "SELECT %s(), groupArray(name), groupArray(%s) FROM system.settings"
                    .formatted(
                        functions.contains("serverTimezone") ? "serverTimezone" : "timezone",
                        columns.contains("settings.default") ? "`default`" : "value"))
            .getFirst();
    return new Capabilities(
        Release.of(lists.getFirst().toString()),
        row.getFirst().toString(),
        pairs(row.get(1), row.get(2)),
        functions,
        texts(lists.get(3)),
        columns,
        functions.contains("getServerPort") ? tlsPort(ask) : 0);
  }

  private static int tlsPort(Function<String, List<List<Value>>> ask) {
    try {
      return (int)
          Value.whole(ask.apply("SELECT getServerPort('tcp_port_secure')").getFirst().getFirst());
    } catch (WeftException failure) {
      if (failure.code() == ErrorCode.NETWORK_ERROR) {
        throw failure;
      }
      return 0;
    }
  }

  static List<String> texts(Value array) {
    return array instanceof Value.Items(List<Value> items)
        ? items.stream().map(Value::toString).toList()
        : List.of();
  }

  /** The map of two arrays of one length. */
  static Map<String, String> pairs(Value keys, Value values) {
    Map<String, String> pairs = new HashMap<>();
    Streams.forEachPair(texts(keys).stream(), texts(values).stream(), pairs::put);
    return pairs;
  }

  /** Whether it has the function, or an aggregate that this one combines. */
  public boolean hasFunction(String name) {
    return functions.contains(name)
        || functions.contains(Ascii.toLowerCase(name))
        || combinators.stream()
            .anyMatch(
                suffix ->
                    name.endsWith(suffix)
                        && hasFunction(name.substring(0, name.length() - suffix.length())));
  }

  public boolean hasColumn(String systemTable, String column) {
    return systemColumns.contains(systemTable + "." + column);
  }

  /** SQL for a column of a system table, or {@code otherwise} if that lacks it. */
  public String columnOr(String systemTable, String column, String otherwise) {
    return hasColumn(systemTable, column) ? column : otherwise;
  }

  /**
   * Older servers get only plain scans. No test shows that they read Weft's statements as it means
   * them.
   */
  public boolean takesWholeStatements() {
    return release.isAtLeast(23, 8);
  }

  /** Whether {@code reinterpret} makes an array of bytes. */
  public boolean reinterpretsArrays() {
    return release.isAtLeast(25, 7);
  }

  /** Whether a condition on {@code _part_offset} skips granules. */
  public boolean skipsByOffset() {
    return release.isAtLeast(24, 1);
  }

  public boolean hasCheckGrant() {
    return release.isAtLeast(24, 11);
  }

  /** Not told by the table's columns, which an account without the grant would not see. */
  public boolean hasRowPolicies() {
    return release.isAtLeast(20, 1);
  }

  /** Whether its native protocol has the revision that Weft offers to clients. */
  public boolean takesRelayedPackets() {
    return release.isAtLeast(23, 1);
  }
}
