package dev.weft.bench.client;

import java.io.Console;
import java.io.PrintStream;
import java.util.Optional;

/** A progress bar that redraws one line. It shows only on a terminal. */
public final class ProgressBar {
  private static final int WIDTH = 30;
  private static final String CLEAR_LINE = "\r\033[K";

  private final PrintStream output;
  private final boolean terminal = isOnTerminal();
  private boolean drawn;

  public ProgressBar(PrintStream output) {
    this.output = output;
  }

  /** Whether both standard input and standard output are a terminal. */
  public static boolean isOnTerminal() {
    return Optional.ofNullable(System.console()).filter(Console::isTerminal).isPresent();
  }

  /** Draws the bar. {@code whole} may be an estimate, so the bar stops at 99%. */
  public synchronized void show(long done, long whole, String label) {
    if (terminal) {
      int percent = (int) Math.min(99, 100 * done / Math.max(1, whole));
      String bar = "#".repeat(percent * WIDTH / 100);
      output.printf(
          "%s  [%s%s] %2d%% %s", CLEAR_LINE, bar, ".".repeat(WIDTH - bar.length()), percent, label);
      output.flush();
      drawn = true;
    }
  }

  public synchronized void clear() {
    if (drawn) {
      output.print(CLEAR_LINE);
      output.flush();
      drawn = false;
    }
  }
}
