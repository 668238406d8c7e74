package dev.weft.bench.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Locale;

/**
 * A benchmark's query.
 *
 * @param name such as {@code q01} or {@code q14a}
 * @param sql the unedited text, in the MySQL dialect
 * @param forDuckDb the same, unless it calls a function that DuckDB lacks, or that means something
 *     else there
 */
public record Query(String name, String sql, String forDuckDb) {
  public Query(String name, String sql) {
    this(name, sql, sql);
  }

  /** From the texts that the build unpacks. The part is empty, or a letter. */
  static Query load(String folder, int number, String part) {
    String resource = "/" + folder + "/q" + number + part + ".sql";
    try (InputStream text = requireNonNull(Query.class.getResourceAsStream(resource), resource)) {
      String sql = new String(text.readAllBytes(), UTF_8);
      // DuckDB's concat skips a NULL, where MySQL's and the standard's || give NULL. Only these
      // names can be NULL.
      return new Query(
          String.format(Locale.ROOT, "q%02d%s", number, part),
          sql,
          sql.replace(
              "concat(c_last_name, ', ', c_first_name)", "c_last_name || ', ' || c_first_name"));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
