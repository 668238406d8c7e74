package dev.weft.ittests;

import java.sql.SQLException;

/** Sorts errors into kinds, for reports. */
public final class Errors {
  private Errors() {}

  /** The start of an error's message, without its numbers and quoted texts. */
  public static String kind(SQLException error) {
    // DuckDB puts a line of its own before the cause.
    String line =
        String.valueOf(error.getMessage())
            .replaceFirst("(?s)^.*pending query result\\s+Error: ", "")
            .lines()
            .findFirst()
            .orElse("");
    String general = line.replaceAll("'[^']*'|\"[^\"]*\"|`[^`]*`", "_").replaceAll("\\d+", "N");
    return general.substring(0, Math.min(general.length(), 90));
  }
}
