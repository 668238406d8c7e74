package dev.weft.ckbridge.embedded;

import dev.weft.block.WeftException;
import java.util.List;

/**
 * The process behind {@link dev.weft.ckbridge.server.ListeningServer}: the library cannot both
 * listen and be embedded. It serves until its standard input ends, so it never outlives its parent.
 */
public final class ListeningServerMain {
  private ListeningServerMain() {}

  /** Takes the data folder and the configuration file. */
  public static void main(String[] arguments) {
    int status = 0;
    try {
      Chdb chdb = Chdb.load();
      String script =
          "SYSTEM START LISTEN TCP; SYSTEM START LISTEN HTTP;"
              + " SELECT * FROM file(0, 'LineAsString', 'line String')";
      chdb.check(
          Chdb.callMain(
              chdb.commandLine,
              List.of(
                  "--path=" + arguments[0], "--config-file=" + arguments[1], "--query=" + script)));
    } catch (WeftException failure) {
      System.err.println(failure.getMessage());
      status = 1;
    }
    EmbeddedEngine.exitProcess(status);
  }
}
