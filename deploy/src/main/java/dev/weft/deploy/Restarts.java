package dev.weft.deploy;

import picocli.CommandLine.Option;

/** The option of the commands that supervise a cluster. */
final class Restarts {
  @Option(
      names = "--restart",
      negatable = true,
      defaultValue = "true",
      fallbackValue = "true",
      description = "Start a process again if it dies. On by default.")
  private boolean wanted;

  boolean areWanted() {
    return wanted;
  }
}
