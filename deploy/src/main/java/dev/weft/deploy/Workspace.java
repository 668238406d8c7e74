package dev.weft.deploy;

import com.google.common.io.MoreFiles;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The folder of a command that starts other processes. On Ctrl-C they are stopped, and a temporary
 * folder is deleted then as on {@link #close}.
 */
final class Workspace implements AutoCloseable {
  private static final int INTERRUPTED = 130;
  private static final long STOPPING_SECONDS = 30;

  private final Path folder;
  private final boolean temporary;
  private final Thread hook = new Thread(this::interrupt, "workspace-stop");

  /** Without a folder to keep, it makes a temporary one. */
  Workspace(@Nullable Path kept) throws IOException {
    temporary = kept == null;
    folder = kept == null ? Files.createTempDirectory("weft-") : Files.createDirectories(kept);
    Runtime.getRuntime().addShutdownHook(hook);
  }

  Path folder() {
    return folder;
  }

  private void interrupt() {
    // Any further output would only be errors that the interruption causes.
    System.out.close();
    System.err.close();
    try {
      for (ProcessHandle child : ProcessHandle.current().children().toList()) {
        child.destroy();
        child.onExit().completeOnTimeout(child, STOPPING_SECONDS, TimeUnit.SECONDS).join();
      }
      deleteIfTemporary();
    } catch (IOException _) {
      // The command's own thread may still be writing there.
    } finally {
      EmbeddedEngine.exitProcess(INTERRUPTED);
    }
  }

  private synchronized void deleteIfTemporary() throws IOException {
    if (temporary && Files.exists(folder)) {
      MoreFiles.deleteRecursively(folder);
    }
  }

  @Override
  public void close() throws IOException {
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException _) {
      return; // The hook is running.
    }
    deleteIfTemporary();
  }
}
