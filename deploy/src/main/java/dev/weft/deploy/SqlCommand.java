package dev.weft.deploy;

import dev.weft.bench.client.HttpSql;
import dev.weft.bench.client.ProgressBar;
import dev.weft.deploy.shell.NodeSession;
import dev.weft.deploy.shell.Prompt;
import dev.weft.sql.text.Scripts;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "sql",
    description = "Run SQL on a node: at a prompt, from --query, or from standard input.",
    footer =
        "%nINSERT INTO t FROM INFILE 'rows.csv' loads a file of this machine.%nWEFT_PASSWORD is the user's password, and WEFT_TLS_AUTHORITY a PEM file to trust for https.")
final class SqlCommand implements Callable<Integer> {
  @Option(
      names = "--url",
      paramLabel = "URL",
      description = "A node's HTTP port. By default ${DEFAULT-VALUE}.")
  private URI url = URI.create("http://127.0.0.1:8123");

  @Option(
      names = {"-u", "--user"},
      paramLabel = "NAME",
      description = "By default, default.")
  private @Nullable String user;

  @Option(
      names = {"-p", "--password"},
      interactive = true,
      prompt = "Password: ",
      description = "Ask for the password.")
  private @Nullable String password;

  @Option(
      names = {"-d", "--database"},
      paramLabel = "NAME",
      description = "The database to start in.")
  private @Nullable String database;

  @Option(
      names = {"-q", "--query"},
      paramLabel = "SQL",
      description = "Run these statements, and leave.")
  private @Nullable String query;

  @Option(
      names = {"-f", "--format"},
      paramLabel = "NAME",
      description =
          "One of ClickHouse's output formats. By default PrettyCompact on a terminal, and otherwise TabSeparated.")
  private @Nullable String format;

  @Option(names = "--history", paramLabel = "FILE", description = "By default ~/.weft_history.")
  private Path history = Path.of(System.getProperty("user.home"), ".weft_history");

  @Override
  public Integer call() throws IOException {
    boolean terminal = ProgressBar.isOnTerminal();
    try (HttpSql node = new HttpSql(url, user, password)) {
      NodeSession session =
          new NodeSession(
              node,
              Objects.requireNonNullElse(format, terminal ? "PrettyCompact" : "TabSeparated"),
              database);
      if (query != null) {
        session.run(query, _ -> {});
      } else if (terminal) {
        Prompt.run(session, history);
      } else {
        session.run(
            Scripts.decode(ByteBuffer.wrap(System.in.readNBytes(Scripts.LONGEST_SQL + 1))),
            _ -> {});
      }
    }
    return ExitCode.OK;
  }
}
