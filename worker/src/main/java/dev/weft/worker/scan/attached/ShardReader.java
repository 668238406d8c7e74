package dev.weft.worker.scan.attached;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.ServerZone;
import dev.weft.block.type.SqlText;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.ckbridge.attached.ShardStream;
import dev.weft.plan.message.ReadCounts;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.physical.SqlTemplate.ServerTable;
import dev.weft.plan.settings.SessionState;
import dev.weft.worker.scan.ScanCall;
import dev.weft.worker.scan.TableReader;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Has a replica of each shard run the statement. */
public record ShardReader(Servers servers) implements TableReader {
  /** It makes no temporary table, for which its user may lack the grant. */
  @Override
  public BlockStream open(ScanCall call) {
    Map<String, String> settings = new HashMap<>(call.settings());
    settings.putAll(ShardStream.WHOLE_RESULTS);
    settings.putIfAbsent("session_timezone", ServerZone.name());
    if (!Collections.disjoint(settings.keySet(), ReadCounts.CAPS)) {
      // A server reports what it has read in a header, which must then wait for the end.
      settings.put("wait_end_of_query", "1");
    }
    List<ServerTable> tables = call.template().tables(ServerTable.class);
    SessionState session = call.run().session();
    return ShardStream.open(
        servers,
        tables.stream().anyMatch(ServerTable::sharded)
            ? call.bindings().splits().getFirst()
            : servers.homeShard(),
        session,
        new EngineCall(
            call.id(),
            session.login(),
            call.template().readsDictionary() ? session.database() : "",
            settings,
            List.of()),
        call.sql(
            ServerTable.class, table -> SqlText.qualified(table.database(), table.name()), null),
        tables,
        call.bindings().lag(),
        call.unwanted());
  }

  @Override
  public void cancel(String id) {
    servers.cancel(id);
  }

  @Override
  public WeftException explain(WeftException failure, SqlTemplate template) {
    return failure.code() != ErrorCode.NETWORK_ERROR
        ? failure
        : new WeftException(
            failure.code(),
            template.tables(ServerTable.class).stream()
                .map(ServerTable::shownName)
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
