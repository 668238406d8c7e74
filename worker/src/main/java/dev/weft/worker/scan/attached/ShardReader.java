package dev.weft.worker.scan.attached;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.attached.ReplicaChoice;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.ckbridge.attached.ShardStream;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.ReadCounts;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.physical.SqlTemplate.ServerTable;
import dev.weft.worker.scan.ScanCall;
import dev.weft.worker.scan.TableReader;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Has a replica of each shard run the statement; or, where that cannot, send the columns for the
 * node's engine to run it on.
 *
 * @param master sends a request, and throws its failure
 */
public record ShardReader(
    Servers servers, LocalEngine engine, Consumer<MasterRequest.CheckParts> master)
    implements TableReader {
  @Override
  public BlockStream open(ScanCall call) {
    List<ServerTable> tables = call.template().tables(ServerTable.class);
    int shard =
        tables.stream().anyMatch(ServerTable::sharded)
            ? call.bindings().splits().getFirst()
            : servers.homeShard();
    return ShardStream.open(
        new ReplicaChoice(servers, shard, call.run().session(), tables),
        call.id(),
        new ShardScan(this, call),
        call.bindings().lag(),
        call.unwanted());
  }

  @Override
  public void cancel(String id) {
    servers.cancel(id);
    engine.cancel(id);
  }

  @Override
  public ReadCounts readSoFar(String id, Engine own) {
    return servers.readSoFar(id);
  }

  @Override
  public WeftException explain(WeftException failure, SqlTemplate template) {
    return failure.code() != ErrorCode.NETWORK_ERROR
        ? failure
        : new WeftException(
            failure.code(),
            template.tables(ServerTable.class).stream()
                .map(ServerTable::shownName)
                .distinct()
                .collect(
                    Collectors.joining(
                        " and ", "The query needs rows of ", ". " + failure.getMessage())));
  }

  /** A node has several shards while the node of one of them is down. */
  @Override
  public List<List<Integer>> batches(List<Integer> shards) {
    return shards.stream().map(List::of).toList();
  }
}
