package dev.weft.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weft.deploy.output.Console;
import java.io.IOException;
import java.io.InputStream;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point. Whatever goes wrong reaches the user as one line. */
@Command(
    name = "weft",
    description = "An MPP query layer for ClickHouse.",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    versionProvider = Weft.Version.class,
    subcommands = {
      DemoCommand.class,
      LocalCommand.class,
      AttachCommand.class,
      ReplayCommand.class,
      MasterCommand.class,
      NodeCommand.class,
      SqlCommand.class,
      DrainCommand.class,
      LoadCommand.class,
      BenchCommand.class
    })
public final class Weft {
  private Weft() {}

  public static void main(String[] arguments) {
    CommandLine weft =
        new CommandLine(new Weft())
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setParameterExceptionHandler(
                (failure, _) -> {
                  String command = failure.getCommandLine().getCommandSpec().qualifiedName();
                  Console.error(failure.getMessage() + "; see " + command + " --help");
                  return CommandLine.ExitCode.USAGE;
                })
            .setExecutionExceptionHandler(
                (failure, _, _) -> {
                  Console.error(failure);
                  return CommandLine.ExitCode.SOFTWARE;
                });
    System.exit(weft.execute(arguments.length == 0 ? new String[] {"--help"} : arguments));
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() throws IOException {
      try (InputStream version = requireNonNull(Weft.class.getResourceAsStream("version.txt"))) {
        return new String[] {"weft " + new String(version.readAllBytes(), UTF_8).strip()};
      }
    }
  }
}
