package dev.weft.ittests.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.bench.cluster.WeftProcess;
import dev.weft.block.type.SqlText;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.protocol.Clients;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code weft sql}, in a process of its own. */
@Tag("full")
@Tag("clients")
class ShellTest {
  private static TestCluster cluster;
  @TempDir Path folder;

  @BeforeAll
  static void load() throws SQLException {
    cluster = Sales.cluster();
  }

  @Test
  void aScriptRunsInOneSessionAndLoadsFiles() throws Exception {
    Path plain = Files.writeString(folder.resolve("it's.CSV"), "id,word\r\n1,\"a;b\"\r\n");
    Path packed = folder.resolve("more.txt.gz");
    try (OutputStream rows = new GZIPOutputStream(Files.newOutputStream(packed))) {
      rows.write("é;2\n".getBytes(UTF_8));
    }
    String script =
        """
        USE watched;
        CREATE TABLE words (id Int32, word String) ENGINE = MergeTree ORDER BY id;
        INSERT INTO words FROM INFILE %s;
        INSERT INTO words (word, id) FROM INFILE %s SETTINGS format_csv_delimiter = ';' FORMAT CSV;
        SELECT id, word, town FROM words LEFT JOIN shops ON id = shop ORDER BY id; -- the end
        """
            .formatted(SqlText.string(plain.toString()), SqlText.string(packed.toString()));
    assertThat(shell(script)).isEqualTo(new Clients.Outcome(0, "1\ta;b\tPorto\n2\té\t\\N\n"));
  }

  @Test
  void theFirstErrorEndsAScript() throws Exception {
    assertThat(
            shell("", "-q", "SELECT 1; INSERT INTO watched.shops FROM INFILE 'none.csv'; SELECT 2"))
        .isEqualTo(new Clients.Outcome(1, "1\nweft: none.csv does not exist\n"));
  }

  /** The rows are wide, so that the buffers on their way cannot hold all that come before it. */
  @Test
  void anErrorAfterManyRowsIsNotTakenForTheirEnd() throws Exception {
    Clients.Outcome outcome =
        shell(
            "SELECT 99999999999999999999999999999999800000 + id, concat(toString(id), '"
                + "0".repeat(100)
                + "') FROM (SELECT id FROM watched.sales ORDER BY id LIMIT 200001) t SETTINGS mpp_block_rows = 1000");
    assertThat(outcome.status()).isEqualTo(1);
    List<String> lines = outcome.output().lines().toList();
    assertThat(lines.getLast()).startsWith("weft: ").containsIgnoringCase("overflow");
    assertThat(lines.subList(0, lines.size() - 1))
        .isNotEmpty()
        .allMatch(line -> line.matches("\\d{38}\t\\d+0{100}"));
  }

  @Test
  void aTerminalGetsTablesProgressCancellingAndHistory() throws Exception {
    Path history = folder.resolve("history");
    List<String> start =
        new ArrayList<>(
            List.of("new-session", "-d", "-x", "200", "-y", "100", "env", "--default-signal=INT"));
    // The class path is longer than a command of tmux may be.
    List<String> java = command("--history", history.toString(), "-d", "watched");
    start.add(java.getFirst());
    start.add("@" + Files.write(folder.resolve("arguments"), java.subList(1, java.size())));
    tmux(start.toArray(String[]::new));
    try {
      awaitScreen("weft>");
      type("SELECT town || ';' AS t");
      type("FROM shops WHERE shop = 7;");
      awaitScreen("│ Turku; │");
      type("CREATE TABLE default.pasted (id Int32, s String) ORDER BY id;");
      type("INSERT INTO default.pasted FORMAT CSV");
      type("1,it's");
      type("2,b -- c");
      type(";");
      awaitScreen("Rows written: 2");
      type("SELECT max(s) || min(s) AS t FROM default.pasted; DROP TABLE default.pasted;");
      awaitScreen("it'sb -- c │");
      type(Sales.ENDLESS + ";");
      awaitScreen("rows scanned");
      tmux("send-keys", "C-c");
      awaitScreen("cancelled");
      type("CREATE USER watcher IDENTIFIED BY 'not for the history';");
      awaitScreen("exists");
      tmux("send-keys", "C-l", "Up", "Up", "Enter");
      awaitScreen("weft> SELECT max(s)");
      assertThat(history).content().contains("FROM shops").doesNotContain("not for the history");
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(history)))
          .isEqualTo("rw-------");
    } finally {
      tmux("kill-server");
    }
  }

  private void type(String line) throws Exception {
    // To tmux a last semicolon ends its own command.
    tmux("send-keys", "-l", line + " ");
    tmux("send-keys", "Enter");
  }

  private void awaitScreen(String text) throws Exception {
    Eventually.until("the screen shows " + text, () -> tmux("capture-pane", "-p").contains(text));
  }

  private String tmux(String... arguments) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of("env", "LC_ALL=C.UTF-8", "tmux", "-S", folder.resolve("socket").toString()));
    command.addAll(List.of(arguments));
    Clients.Outcome outcome = Clients.run(new byte[0], command);
    assertThat(outcome.status()).as(outcome.output()).isZero();
    return outcome.output();
  }

  private static Clients.Outcome shell(String input, String... options) throws Exception {
    return Clients.run(input.getBytes(UTF_8), command(options));
  }

  private static List<String> command(String... options) {
    return WeftProcess.command(
        WeftProcess.LIGHT_FLAGS,
        Stream.concat(
                Stream.of("sql", "--url", cluster.processes().httpUrl(1).toString()),
                Stream.of(options))
            .toList());
  }
}
