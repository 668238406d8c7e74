package dev.weft.ittests.servers;

import dev.weft.ittests.protocol.Clients;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Debian's PostgreSQL, on loopback, with strings that sort as in English, and a log of its
 * statements.
 */
public final class PostgresServer implements AutoCloseable {
  public static final String PASSWORD = "postgres-secret";

  private final Path folder;
  private final int port = Daemon.freePort();
  private final Daemon daemon;

  public PostgresServer(Path folder) throws Exception {
    this.folder = Files.createDirectories(folder);
    Path programs;
    try (Stream<Path> versions = Files.list(Path.of("/usr/lib/postgresql"))) {
      programs = versions.max(Comparator.naturalOrder()).orElseThrow().resolve("bin");
    }
    String data = folder.resolve("data").toString();
    Path password = Files.writeString(folder.resolve("password"), PASSWORD);
    Daemon.run(
        Daemon.unprivileged(
            folder,
            programs.resolve("initdb").toString(),
            "-D",
            data,
            "-U",
            "owner",
            "--pwfile=" + password,
            "--auth-host=scram-sha-256",
            "--auth-local=trust",
            "--no-sync",
            "-E",
            "UTF8",
            "--locale=C",
            "--locale-provider=icu",
            "--icu-locale=en"));
    daemon =
        new Daemon(
            folder.resolve("log"),
            Daemon.unprivileged(
                folder,
                programs.resolve("postgres").toString(),
                "-D",
                data,
                "-h",
                "127.0.0.1",
                "-p",
                "" + port,
                "-k",
                folder.toString(),
                "-c",
                "log_statement=all"),
            () -> Clients.run(new byte[0], client("SELECT 1")).status() == 0);
  }

  private List<String> client(String sql) {
    return List.of(
        "psql",
        "-X",
        "-h",
        folder.toString(),
        "-p",
        "" + port,
        "-U",
        "owner",
        "-d",
        "postgres",
        "-c",
        sql);
  }

  public void execute(String sql) throws Exception {
    Daemon.run(client(sql));
  }

  public String address() {
    return "127.0.0.1:" + port;
  }

  public List<String> log() throws IOException {
    return Files.readAllLines(folder.resolve("log"));
  }

  @Override
  public void close() {
    daemon.close();
  }
}
