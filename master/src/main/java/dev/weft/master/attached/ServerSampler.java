package dev.weft.master.attached;

import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.AttachedStorage;
import dev.weft.catalog.Server;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.TableSampler;
import dev.weft.ckbridge.attached.Capabilities;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.plan.message.Measurand;
import dev.weft.plan.message.StorageReply;
import dev.weft.plan.trust.Login;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Measures a table on one server, as one user, so that the figures tell nothing that a row policy
 * hides. The rows are counted by the parts' metadata, and all else comes from a sample whose size
 * does not grow with the table.
 */
record ServerSampler(Servers servers, Server server, Login login) {
  private static final long SAMPLE_ROWS = 1_000_000;

  /**
   * The sample is this many runs of rows from the largest part, since a part's first rows have only
   * its first sorting keys.
   */
  private static final int RUNS = 16;

  /**
   * @param measured as the user sees it
   */
  StorageReply.Measured measure(Table measured, List<Measurand> columns) {
    AttachedStorage table = AttachedStorage.of(measured);
    List<TableColumn> shown =
        measured.columns().stream()
            .filter(column -> column.kind() != TableColumn.Kind.EPHEMERAL)
            .toList();
    Capabilities has = servers.capabilities(server);
    String name = SqlText.qualified(table.database(), table.table());
    String where =
        "database = %s AND table = %s"
            .formatted(SqlText.string(table.database()), SqlText.string(table.table()));
    List<Value> sizes =
        servers
            .ask(server, "SELECT sum(rows), max(rows) FROM system.parts WHERE active AND " + where)
            .getFirst();
    long stored = Value.whole(sizes.getFirst());
    if (stored <= SAMPLE_ROWS) {
      TableSampler whole = sampler(name);
      long rows = whole.count();
      return measure(whole, columns, rows, rows <= SAMPLE_ROWS ? name : null);
    }
    if (!has.skipsByOffset()) {
      return measure(
          sampler(name), columns, mayHideRows(table) ? sampler(name).count() : stored, null);
    }
    long step = Math.ceilDiv(Value.whole(sizes.getLast()), RUNS);
    long length = Math.max(1, (long) ((double) step * SAMPLE_ROWS / stored));
    // Each part gives its first run, so with many small ones only the limit bounds the sample.
    String runs =
        LongStream.range(0, RUNS)
            .mapToObj(
                run ->
                    "_part_offset BETWEEN %d AND %d".formatted(run * step, run * step + length - 1))
            .collect(Collectors.joining(" OR "));

    String sample =
        "(SELECT %s FROM %s WHERE %s LIMIT %d)"
            .formatted(
                shown.stream()
                    .map(column -> SqlText.identifier(column.name()))
                    .collect(Collectors.joining(", ")),
                name,
                runs,
                2 * SAMPLE_ROWS);
    return measure(
        sampler(sample), columns, mayHideRows(table) ? sampler(name).count() : stored, sample);
  }

  private boolean mayHideRows(AttachedStorage table) {
    return servers.capabilities(server).hasRowPolicies()
        && !servers
            .ask(
                server,
                "SELECT 1 FROM system.row_policies WHERE database = %s AND table IN ('', %s)"
                    .formatted(SqlText.string(table.database()), SqlText.string(table.table())))
            .isEmpty();
  }

  /** A server that gets only plain scans tells only the count. */
  private StorageReply.Measured measure(
      TableSampler sampler, List<Measurand> columns, long rows, @Nullable String spread) {
    return sampler.measure(
        servers.capabilities(server).takesWholeStatements() ? columns : List.of(),
        rows,
        SAMPLE_ROWS,
        spread,
        Math.min(rows, SAMPLE_ROWS));
  }

  private TableSampler sampler(String source) {
    return new TableSampler(
        servers.engine(server),
        servers.call(server, login, TableSampler.SETTINGS),
        source,
        servers.capabilities(server).hasFunction("approx_top_k"));
  }
}
