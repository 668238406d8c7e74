package dev.weft.initiator.embedded;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Streams;
import dev.weft.block.Field;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.TypeParser;
import dev.weft.block.type.Value;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Dictionary;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.MaterializedView;
import dev.weft.catalog.Table;
import dev.weft.catalog.access.TemporaryDatabases;
import dev.weft.catalog.commit.MutationLog;
import dev.weft.catalog.refresh.RefreshLog;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.initiator.dispatch.Broadcast;
import dev.weft.initiator.refresh.Refreshable;
import dev.weft.plan.message.EngineReply;
import dev.weft.plan.message.EngineRequest;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.settings.SessionState;
import dev.weft.shuffle.Messenger;
import dev.weft.sql.parser.Parser;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * {@code system.parts}, {@code mutations}, {@code dictionaries} and {@code view_refreshes}, of the
 * tables that a user may read.
 */
final class ClusterListings {
  /** Those of ClickHouse's own table that mean the same for a bucket. */
  private static final List<Field> OF_PARTS =
      fields(
          "partition String, name String, part_type String, active UInt8, marks UInt64, rows UInt64, bytes_on_disk UInt64, bytes UInt64, "
              + "data_compressed_bytes UInt64, data_uncompressed_bytes UInt64, primary_key_bytes_in_memory UInt64, marks_bytes UInt64, modification_time DateTime, "
              + "min_date Date, max_date Date, min_time DateTime, max_time DateTime, partition_id String, min_block_number Int64, max_block_number Int64, level UInt32, disk_name String");

  private final Messenger messenger;
  private final ZooKeeperCluster cluster;
  private final Engine engine;
  private final RefreshLog log;

  ClusterListings(Messenger messenger, ZooKeeperCluster cluster, Engine engine) {
    this.messenger = messenger;
    this.cluster = cluster;
    this.engine = engine;
    this.log = new RefreshLog(cluster.curator());
    String parts =
        "SELECT table, %s FROM system.parts WHERE database = %s AND active"
            .formatted(
                OF_PARTS.stream().map(Field::name).collect(Collectors.joining(", ")),
                SqlText.string(BucketTables.DATABASE));
    messenger.handle(
        EngineRequest.ListParts.class,
        _ ->
            CompletableFuture.supplyAsync(
                () -> new EngineReply.Rows(engine.rows(EngineCall.internal(), parts)),
                Pools.BLOCKING));
  }

  Map<String, Function<SessionState, MasterRequest.SystemTable>> tables() {
    return Map.of(
        "parts",
        this::parts,
        "dictionaries",
        this::dictionaries,
        "view_refreshes",
        this::refreshes,
        "mutations",
        this::mutations);
  }

  /** A broadcast table has those of one copy, so that its rows add up. */
  private MasterRequest.SystemTable parts(SessionState state) {
    Catalog catalog = cluster.catalog().readableBy(state.login());
    Map<String, ListMultimap<String, List<Value>>> byNode = new HashMap<>();
    Broadcast.toLiveNodes(messenger, cluster, new EngineRequest.ListParts())
        .forEach(
            (node, reply) ->
                byNode.put(
                    node.name(), Multimaps.index(reply.rows(), row -> row.getFirst().toString())));
    List<List<Value>> rows = new ArrayList<>();
    for (Table table : catalog.tables()) {
      for (String node :
          catalog.holders(table).stream()
              .limit(table.distribution() instanceof Distribution.Broadcast ? 1 : Long.MAX_VALUE)
              .toList()) {
        ListMultimap<String, List<Value>> parts = byNode.get(node);
        if (parts == null) {
          throw new WeftException(
              ErrorCode.ALL_REPLICAS_LOST,
              "Parts of " + table.shownName() + " are on " + node + ", which is not running");
        }
        for (int bucket :
            TemporaryDatabases.is(table.database())
                ? List.<Integer>of()
                : catalog.bucketsOn(node, table)) {
          List<Value> head =
              List.of(
                  Value.of(table.database()),
                  Value.of(table.name()),
                  Value.of(table.engine()),
                  Value.of(node),
                  Value.of(bucket));
          parts
              .get(BucketTables.name(table.id(), bucket))
              .forEach(
                  part -> rows.add(Stream.concat(head.stream(), part.stream().skip(1)).toList()));
        }
      }
    }
    return new MasterRequest.SystemTable(
        "parts",
        Stream.concat(
                fields("database String, table String, engine String, node String, bucket UInt32")
                    .stream(),
                OF_PARTS.stream())
            .toList(),
        rows);
  }

  /** The figures are this node's. */
  private MasterRequest.SystemTable dictionaries(SessionState state) {
    Map<String, List<Value>> loaded =
        Maps.uniqueIndex(
            engine.rows(
                EngineCall.internal(),
                "SELECT database || '.' || name, toString(status), type, element_count, bytes_allocated FROM system.dictionaries WHERE database = "
                    + SqlText.string(Dictionary.ENGINE_DATABASE)),
            row -> row.getFirst().toString());
    List<List<Value>> rows = new ArrayList<>();
    for (Refreshable each : readable(state)) {
      if (each.derivation() instanceof Dictionary dictionary) {
        RefreshLog.Outcome last = log.last(each.id());
        List<Value> figures =
            loaded.getOrDefault(
                dictionary.engineName(),
                List.of(
                    Value.NULL, Value.of("NOT_LOADED"), Value.of(""), Value.of(0), Value.of(0)));
        rows.add(
            Streams.concat(
                    Stream.of(Value.of(each.name().database()), Value.of(each.name().name())),
                    figures.stream().skip(1),
                    Stream.of(
                        Value.of(
                            dictionary.outside() == null
                                ? dictionary.query()
                                : dictionary.outside().toString()),
                        Value.of(each.schedule().seconds()),
                        time(last.succeededMillis()),
                        Value.of(last.error()),
                        Value.of(dictionary.comment())))
                .toList());
      }
    }
    return new MasterRequest.SystemTable(
        "dictionaries",
        fields(
            "database String, name String, status String, type String, element_count UInt64, bytes_allocated UInt64, source String, "
                + "lifetime_max UInt64, last_successful_update_time Nullable(DateTime), last_exception String, comment String"),
        rows);
  }

  private MasterRequest.SystemTable refreshes(SessionState state) {
    List<List<Value>> rows =
        readable(state).stream()
            .filter(each -> each.derivation() instanceof MaterializedView)
            .map(
                each -> {
                  RefreshLog.Outcome last = log.last(each.id());
                  String status =
                      log.isRunning(each.id())
                          ? "Running"
                          : log.isStopped(each.id()) ? "Disabled" : "Scheduled";
                  return List.of(
                      Value.of(each.name().database()),
                      Value.of(each.name().name()),
                      Value.of(status),
                      time(last.succeededMillis()),
                      time(last.triedMillis()),
                      time(each.dueMillis(last)),
                      Value.of(last.error()),
                      Value.of(last.rows()));
                })
            .toList();
    return new MasterRequest.SystemTable(
        "view_refreshes",
        fields(
            "database String, view String, status String, last_success_time Nullable(DateTime), last_refresh_time Nullable(DateTime), "
                + "next_refresh_time Nullable(DateTime), exception String, written_rows UInt64"),
        rows);
  }

  private MasterRequest.SystemTable mutations(SessionState state) {
    Map<Long, Table> tables =
        Maps.uniqueIndex(
            cluster.catalog().readableBy(state.login()).tables().stream()
                .filter(table -> table.hasBuckets() && !TemporaryDatabases.is(table.database()))
                .toList(),
            Table::root);
    List<List<Value>> rows = new ArrayList<>();
    new MutationLog(cluster.curator())
        .entries()
        .forEach(
            (number, entry) -> {
              Table table = tables.get(entry.root());
              if (table != null) {
                rows.add(
                    List.of(
                        Value.of(table.database()),
                        Value.of(table.name()),
                        Value.of(number),
                        Value.of(entry.command()),
                        time(entry.beganMillis()),
                        Value.of(entry.done() ? 1 : 0),
                        Value.of(entry.done() ? 0 : 1),
                        Value.of("")));
              }
            });
    return new MasterRequest.SystemTable(
        "mutations",
        fields(
            "database String, table String, mutation_id String, command String, create_time DateTime, is_done UInt8, parts_to_do Int64, latest_fail_reason String"),
        rows);
  }

  private List<Refreshable> readable(SessionState state) {
    return Refreshable.in(cluster.catalog().readableBy(state.login())).stream()
        .filter(each -> !TemporaryDatabases.is(each.name().database()))
        .toList();
  }

  /** NULL for none, and for one that the type cannot hold. */
  private static Value time(long millis) {
    long seconds = TimeUnit.MILLISECONDS.toSeconds(millis);
    return seconds == 0 || seconds >> Integer.SIZE != 0 ? Value.NULL : Value.of(seconds);
  }

  private static List<Field> fields(String columns) {
    return Parser.columns(columns).stream()
        .map(
            column ->
                new Field(
                    column.name().last(),
                    TypeParser.parse(requireNonNull(column.type()).span().text())))
        .toList();
  }
}
