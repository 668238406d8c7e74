package dev.weft.deploy;

import dev.weft.deploy.config.NodeConfig;
import dev.weft.deploy.server.NodeServer;
import dev.weft.deploy.server.ServerProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "node", description = "Run a node, which holds data and serves clients.")
final class NodeCommand implements Callable<Integer> {
  @Option(names = "--config", required = true, paramLabel = "FILE", description = "A YAML file.")
  private Path file = Path.of("");

  @Option(
      names = "--log",
      paramLabel = "FILE",
      description = "Log to this file, and rotate it. By default the log goes to standard error.")
  private @Nullable Path log;

  @Mixin private ParentWatch inputWatch = new ParentWatch();

  @Override
  public Integer call() throws IOException {
    NodeConfig.applyJavaFlags(file);
    // ClickHouse sends an IPv6 address, or a name with an underscore, as a server name that the JDK
    // refuses. A node has one certificate for each port, so it needs no name.
    System.setProperty("jdk.tls.server.disableExtensions", "server_name");
    NodeConfig config = NodeConfig.read(file);
    inputWatch.start();
    return ServerProcess.run(log, parts -> NodeServer.start(config, parts));
  }
}
