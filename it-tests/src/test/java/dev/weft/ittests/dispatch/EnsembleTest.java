package dev.weft.ittests.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.bench.cluster.LocalCluster;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ittests.Certificates;
import dev.weft.ittests.Command;
import dev.weft.plan.trust.Trust;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("full")
@Tag("failover")
class EnsembleTest {
  /** The other tests of three masters run them without TLS. */
  @Test
  void threeServersAgreeOverTlsAndOutliveOne(@TempDir Path folder) throws Exception {
    Certificates.write(folder);
    Path certificate = folder.resolve("certificate.pem");
    int first = 9000 + LocalCluster.freePortOffset(3);
    String members =
        IntStream.range(0, 3)
            .map(master -> first + 10 * master)
            .mapToObj(port -> "127.0.0.1:%d:%d:%d".formatted(port, port + 4, port - 877))
            .collect(Collectors.joining(", "));
    List<Command> masters = new ArrayList<>();
    try {
      for (int master = 0; master < 3; master++) {
        Path file =
            Files.writeString(
                folder.resolve(master + ".yaml"),
                """
            name: master-%1$d
            data_dir: master-%1$d
            port: 0
            zookeeper_port: %2$d
            masters: %3$s
            tls_certificate: certificate.pem
            tls_key: key.pem
            tls_authority: certificate.pem
            """
                    .formatted(master, first + 10 * master, members));
        masters.add(new Command(folder, "master", "--config", file.toString()));
      }
      for (Command master : masters) {
        master.awaitReady();
      }
      masters.getFirst().close();
      Trust trust =
          Trust.read(
              folder.resolve(Trust.FILE),
              new Trust.Tls(certificate, folder.resolve("key.pem"), certificate));
      try (ZooKeeperCluster writer = ZooKeeperCluster.connect("127.0.0.1:" + (first + 10), trust);
          ZooKeeperCluster reader = ZooKeeperCluster.connect("127.0.0.1:" + (first + 20), trust)) {
        writer.store().update(draft -> draft.addDatabase("agreed"));
        assertThat(reader.latestCatalog().databases()).containsKey("agreed");
      }
    } finally {
      masters.forEach(Command::close);
    }
  }
}
