package dev.weft.initiator.attached;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.AttachedCluster;
import dev.weft.catalog.AttachedStorage;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Server;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineSql;
import dev.weft.ckbridge.InsertStream;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.ckbridge.input.Batch;
import dev.weft.ckbridge.input.CarriedValues;
import dev.weft.initiator.insert.DefaultsAndConstraints;
import dev.weft.initiator.insert.InsertContext;
import dev.weft.initiator.insert.RowSource;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Writes rows as an ordinary foreground INSERT into the user's table on an attached cluster, so
 * that its materialized views fire. Closing it unfinished does not take back what ClickHouse has
 * stored.
 */
final class ServerWrite implements AutoCloseable {
  private final InsertContext context;
  private final Servers servers;
  private final DefaultsAndConstraints completion;
  private final boolean copied;
  private final List<InsertStream> streams = new ArrayList<>();
  private List<TableColumn> columns = List.of();
  private long rows;

  ServerWrite(InsertContext context, Servers servers) {
    this.context = context;
    this.servers = servers;
    completion = new DefaultsAndConstraints(context);
    copied = context.table().distribution() instanceof Distribution.Broadcast;
    context.cancellation().onCancel(_ -> servers.cancel(context.id()));
  }

  /** Gives the number of rows, once they are stored. */
  long all(RowSource source) throws IOException {
    source.read(this::write);
    finish();
    return rows;
  }

  /**
   * The server computes the defaults of the columns that are left out, except where copies must
   * stay equal.
   */
  private void write(Batch batch) {
    context.cancellation().check();
    List<TableColumn> present =
        context.table().columns().stream()
            .filter(
                column ->
                    batch.values(column) != null
                        || (copied && column.kind() == TableColumn.Kind.DEFAULT))
            .toList();
    if (streams.isEmpty() || !present.equals(columns)) {
      finish();
      open(present.isEmpty() ? context.given() : present);
    }
    ByteBuffer block =
        ClickHouseForm.encode(
            fields(),
            new Block(
                columns.stream().map(column -> completion.filled(batch, column)).toList(),
                batch.rows()));
    streams.forEach(stream -> stream.write(block.duplicate()));
    rows += batch.rows();
  }

  private void open(List<TableColumn> present) {
    columns = present;
    Table table = context.table();
    String casts = CarriedValues.casts(fields());
    String head =
        columns.stream()
                .map(column -> SqlText.identifier(column.name()))
                .collect(
                    Collectors.joining(
                        ", ",
                        "INSERT INTO " + SqlText.qualified(table.database(), table.name()) + " (",
                        ")"))
            + (casts.isEmpty()
                ? ""
                : " SELECT "
                    + casts
                    + " FROM input("
                    + SqlText.string(EngineSql.structure(fields()))
                    + ")");
    Map<String, String> settings = new HashMap<>();
    if (!casts.isEmpty()) {
      settings.put("cast_string_to_dynamic_use_inference", "1");
    }
    settings.putAll(
        ServerQueries.inForeground(servers, context.session()).settings().forOwnEngine());
    EngineCall call = new EngineCall(context.id(), context.session().login(), settings, List.of());
    targets().forEach(server -> streams.add(servers.engine(server).insert(call, head, "Native")));
  }

  private List<Field> fields() {
    return columns.stream()
        .map(column -> new Field(column.name(), CarriedValues.carrier(column.type())))
        .toList();
  }

  private List<Server> targets() {
    AttachedCluster cluster = servers.cluster();
    cluster.requireOwnZone();
    AttachedStorage adoption = AttachedStorage.of(context.table());
    if (!copied || adoption.spansShards()) {
      return List.of(servers.live(servers.homeShard()));
    }
    if (adoption.replicated()) {
      return IntStream.range(0, cluster.shards()).mapToObj(servers::live).toList();
    }
    for (Server server : cluster.servers()) {
      if (cluster.lags(server) || !servers.answers(server)) {
        throw new WeftException(
            ErrorCode.NETWORK_ERROR,
            "The server %s keeps a copy of %s, and is away. No row was written"
                .formatted(server.name(), context.table().shownName()));
      }
    }
    return cluster.servers();
  }

  private void finish() {
    streams.forEach(InsertStream::finish);
    close();
  }

  @Override
  public void close() {
    streams.forEach(InsertStream::close);
    streams.clear();
  }
}
