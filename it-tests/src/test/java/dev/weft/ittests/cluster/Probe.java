package dev.weft.ittests.cluster;

import static java.util.Objects.requireNonNull;

import dev.weft.bench.cluster.LocalCluster;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.deploy.config.NodeConfig;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.TestCluster;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.TrafficReply;
import dev.weft.plan.message.TrafficRequest;
import dev.weft.shuffle.Transport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** Asks the processes of a local cluster what they have received, and what they run. */
final class Probe implements AutoCloseable {
  private final Path folder;
  private final ZooKeeperCluster view;
  private final Transport transport;

  Probe(TestCluster cluster) throws IOException {
    folder = cluster.processes().folder();
    NodeConfig config = NodeConfig.read(folder.resolve("node-0.yaml"));
    view = ZooKeeperCluster.connect(config.zooKeeper(), config.trust());
    transport = Transport.listen(new NodeAddress("probe", LocalCluster.HOST, 0), config.trust());
  }

  TrafficReply master() {
    return transport.send(view.liveMasters().getFirst(), new TrafficRequest()).join();
  }

  TrafficReply node(int index) {
    NodeAddress node =
        view.liveNodes().stream()
            .filter(live -> live.name().equals("node-" + index))
            .findFirst()
            .orElseThrow();
    return transport.send(node, new TrafficRequest()).join();
  }

  void awaitBusy(int... nodes) throws Exception {
    Eventually.until(
        "the query runs on every node",
        () -> IntStream.of(nodes).allMatch(index -> node(index).activeQueries() > 0));
  }

  void awaitIdle(int... nodes) throws Exception {
    Eventually.until(
        "the query ends on every node",
        () -> IntStream.of(nodes).allMatch(index -> node(index).activeQueries() == 0));
  }

  void awaitStaged(int... nodes) throws Exception {
    Eventually.until("every node stages rows", () -> IntStream.of(nodes).allMatch(this::stages));
  }

  void awaitNothingStaged(int... nodes) throws Exception {
    Eventually.until("no node stages rows", () -> IntStream.of(nodes).noneMatch(this::stages));
  }

  private boolean stages(int node) {
    Path definitions = folder.resolve("node-" + node + "/engine/metadata/weft_staging");
    return requireNonNull(definitions.toFile().list()).length > 0;
  }

  @Override
  public void close() {
    transport.close();
    view.close();
  }
}
