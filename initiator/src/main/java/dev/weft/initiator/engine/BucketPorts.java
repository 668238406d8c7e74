package dev.weft.initiator.engine;

import com.google.common.net.HostAndPort;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.ClusterView;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.message.ClientReply;
import dev.weft.plan.message.ClientRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.trust.Login;
import dev.weft.shuffle.Messenger;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * How this node's ClickHouse reaches the nodes' bucket ports. Each address and password lies in a
 * named collection, since EXPLAIN could show whatever stood in a query or a view.
 */
final class BucketPorts {
  private static final String PREFIX = "weft_port_";

  private record Known(String collection, boolean secure) {}

  private final Engine engine;
  private final Messenger messenger;
  private final Map<NodeAddress, Known> ports = new ConcurrentHashMap<>();
  private final AtomicLong made = new AtomicLong();

  /** Drops the collections of an earlier run. */
  BucketPorts(Engine engine, ClusterView cluster, Messenger messenger) {
    this.engine = engine;
    this.messenger = messenger;
    for (List<Value> row :
        engine.rows(
            EngineCall.internal(),
            "SELECT name FROM system.named_collections WHERE match(name, '^"
                + PREFIX
                + "[0-9]+$')")) {
      engine.execute(
          new EngineCall(
              "ports",
              Login.DEFAULT,
              Map.of("check_named_collection_dependencies", "0"),
              List.of()),
          "DROP NAMED COLLECTION " + row.getFirst());
    }
    cluster.onNodeLost(ports::remove);
  }

  /** The table function that reads what a node serves under a name. */
  String table(NodeAddress node, String name) {
    Known port = ports.computeIfAbsent(node, this::find);
    return "%s(%s, database = '%s', table = '%s')"
        .formatted(
            port.secure() ? "remoteSecure" : "remote",
            port.collection(),
            WholeTables.DATABASE,
            name);
  }

  private Known find(NodeAddress node) {
    ClientReply.Port port;
    try {
      port = messenger.send(node, new ClientRequest.FindBucketPort()).join();
    } catch (CompletionException failure) {
      throw WeftException.from(failure);
    }
    String collection = PREFIX + made.getAndIncrement();
    engine.execute(
        EngineCall.internal(),
        "CREATE NAMED COLLECTION %s AS addresses_expr = %s, user = 'weft', password = %s"
            .formatted(
                collection,
                SqlText.string(HostAndPort.fromParts(node.host(), port.number()).toString()),
                SqlText.string(port.password())));
    return new Known(collection, port.secure());
  }
}
