package dev.weft.deploy;

import dev.weft.bench.client.HttpSql;
import dev.weft.block.type.SqlText;
import java.net.URI;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "drain",
    description = "Move a node's buckets to the others, so that it can be stopped for good.",
    footer = "%nWEFT_PASSWORD is the user's password.")
final class DrainCommand implements Runnable {
  @Parameters(paramLabel = "NODE", description = "The node's name.")
  private String node = "";

  @Option(
      names = "--url",
      paramLabel = "URL",
      description =
          "Any node's HTTP port, with ?user=NAME if that is not default. By default ${DEFAULT-VALUE}.")
  private URI url = URI.create("http://127.0.0.1:8123");

  @Option(names = "--undo", description = "Let the node own buckets again.")
  private boolean undo;

  @Override
  public void run() {
    try (HttpSql cluster = new HttpSql(url)) {
      cluster.send("SYSTEM " + (undo ? "UNDRAIN" : "DRAIN") + " NODE " + SqlText.string(node));
    }
    System.out.println(
        node
            + (undo
                ? " will be given buckets again"
                : " owns no bucket; stop it, and it leaves the cluster"));
  }
}
