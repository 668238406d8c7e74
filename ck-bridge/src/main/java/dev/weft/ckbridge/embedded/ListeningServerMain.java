package dev.weft.ckbridge.embedded;

import dev.weft.block.error.WeftException;
import dev.weft.block.type.ServerZone;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/**
 * The process behind {@link dev.weft.ckbridge.server.ListeningServer}: the library cannot both
 * listen and be embedded. It serves until its standard input ends, so it never outlives its parent.
 */
public final class ListeningServerMain {
  private ListeningServerMain() {}

  /** Takes the data folder, the configuration file and the time zone. */
  public static void main(String[] arguments) throws IOException {
    ServerZone.set(arguments[2]);
    // ClickHouse's own shutdown would wait ten seconds for the other shards' idle connections.
    Runtime.getRuntime().addShutdownHook(new Thread(() -> EmbeddedEngine.exitProcess(0)));
    Thread.ofPlatform().daemon().start(() -> serve(arguments[0], arguments[1]));
    System.in.transferTo(OutputStream.nullOutputStream());
  }

  /** It listens for as long as its script runs, which ends by reading a pipe that stays silent. */
  private static void serve(String folder, String configuration) {
    try {
      Chdb chdb = Chdb.load();
      String script =
          "SYSTEM START LISTEN TCP; SYSTEM START LISTEN HTTP;"
              + " SELECT * FROM file("
              + Libc.pipe().reading()
              + ", 'LineAsString', 'line String')";
      chdb.check(
          Chdb.callMain(
              chdb.commandLine,
              List.of("--path=" + folder, "--config-file=" + configuration, "--query=" + script)));
    } catch (WeftException failure) {
      System.err.println(failure.getMessage());
    } finally {
      EmbeddedEngine.exitProcess(1);
    }
  }
}
