package dev.weft.deploy;

import dev.weft.deploy.output.Console;
import java.io.IOException;
import java.io.OutputStream;
import picocli.CommandLine.Option;

/**
 * Stops this process when its parent ends. The parent keeps a pipe to its standard input, which
 * closes however the parent ends, so no orphan is left.
 */
final class ParentWatch {
  @Option(names = "--stop-with-input", hidden = true)
  private boolean wanted;

  void start() {
    if (wanted) {
      Thread.ofPlatform().name("input-watch").daemon().start(ParentWatch::exitAtEndOfInput);
    }
  }

  private static void exitAtEndOfInput() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException broken) {
      Console.error(broken);
    }
    System.exit(0);
  }
}
