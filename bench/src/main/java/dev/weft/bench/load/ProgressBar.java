package dev.weft.bench.load;

import java.io.Console;
import java.io.PrintStream;
import java.util.Locale;
import java.util.Optional;

/** Shows a load's progress: a bar on a terminal, and a line for each finished table anywhere. */
final class ProgressBar {
  private static final int WIDTH = 30;
  private static final String CLEAR_LINE = "\r\033[K";

  private final PrintStream output;
  private final boolean terminal =
      Optional.ofNullable(System.console()).filter(Console::isTerminal).isPresent();
  private final long estimatedRows;
  private long rows;
  private long tableRows;

  ProgressBar(PrintStream output, long estimatedRows) {
    this.output = output;
    this.estimatedRows = estimatedRows;
  }

  synchronized void advance(String table, int count) {
    rows += count;
    tableRows += count;
    if (terminal) {
      int percent = (int) Math.min(99, 100 * rows / estimatedRows);
      String bar = "#".repeat(percent * WIDTH / 100);
      output.printf(
          "%s  [%s%s] %2d%% %s", CLEAR_LINE, bar, ".".repeat(WIDTH - bar.length()), percent, table);
      output.flush();
    }
  }

  synchronized void finishTable(String table) {
    output.printf(
        Locale.ROOT, "%s  %-24s%,14d rows%n", terminal ? CLEAR_LINE : "", table, tableRows);
    tableRows = 0;
  }
}
