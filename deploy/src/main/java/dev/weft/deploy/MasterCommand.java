package dev.weft.deploy;

import dev.weft.deploy.config.MasterConfig;
import dev.weft.deploy.server.MasterServer;
import dev.weft.deploy.server.ServerProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "master", description = "Run a master, which keeps the catalog and plans queries.")
final class MasterCommand implements Callable<Integer> {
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
    MasterConfig config = MasterConfig.read(file);
    inputWatch.start();
    return ServerProcess.run(log, parts -> MasterServer.start(config, parts));
  }
}
