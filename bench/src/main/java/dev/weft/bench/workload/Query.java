package dev.weft.bench.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * A benchmark's query.
 *
 * @param name such as {@code q01} or {@code q14a}
 * @param sql the unedited text
 * @param forDuckDb the same, unless it calls a function that DuckDB lacks, or that means something
 *     else there
 */
public record Query(String name, String sql, String forDuckDb) {
  public Query(String name, String sql) {
    this(name, sql, sql);
  }

  /**
   * Whether it is kept out of profiling, so that its time tells of queries that nobody tuned for.
   */
  public boolean isHeldOut() {
    return name.startsWith("h");
  }

  /** Those of one of the project's own files, in which a comment before each gives its name. */
  static List<Query> listedIn(String suite) {
    return Pattern.compile("(?ms)^-- ([qh]\\d+)$(.*?)(?=^-- |\\z)")
        .matcher(text("/queries/" + suite + ".sql"))
        .results()
        .map(query -> new Query(query.group(1), query.group(2).strip()))
        .toList();
  }

  private static String text(String resource) {
    try {
      return Resources.toString(requireNonNull(Query.class.getResource(resource), resource), UTF_8);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** From the texts that the build unpacks. The part is empty, or a letter. */
  static Query load(String folder, int number, String part) {
    String sql = text("/" + folder + "/q" + number + part + ".sql");
    // DuckDB's concat skips a NULL, where MySQL's and the standard's || give NULL. Only these
    // names can be NULL.
    return new Query(
        String.format(Locale.ROOT, "q%02d%s", number, part),
        sql,
        sql.replace(
            "concat(c_last_name, ', ', c_first_name)", "c_last_name || ', ' || c_first_name"));
  }
}
