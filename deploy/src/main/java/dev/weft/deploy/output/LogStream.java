package dev.weft.deploy.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A server's log. ClickHouse's errors name the tables that hold buckets, such as {@code t138_0},
 * and this writes the user's table in their place.
 */
public final class LogStream extends PrintStream {
  /** A bucket's table or a copy of it, but no part of a file's path or of a quoted id. */
  private static final Pattern BUCKET =
      Pattern.compile(
          "(?:`?weft_(?:buckets|staging)\\w*`?\\.`?\\w*?|(?<![\\w/'-]))t(\\d{1,18})_(\\d+|\\*)(?![\\w/])`?");

  private final LongFunction<Optional<String>> tableNames;

  public LogStream(OutputStream target, LongFunction<Optional<String>> tableNames) {
    super(target, true, UTF_8);
    this.tableNames = tableNames;
  }

  /** One write for each line, so that a file is cut only between lines. */
  @Override
  public void println(@Nullable String line) {
    String named =
        BUCKET
            .matcher(String.valueOf(line))
            .replaceAll(
                bucket ->
                    Matcher.quoteReplacement(
                        tableNames
                            .apply(Long.parseLong(bucket.group(1)))
                            .map(
                                name ->
                                    bucket.group(2).equals("*")
                                        ? name
                                        : name + " (bucket " + bucket.group(2) + ")")
                            .orElse(bucket.group())));
    writeBytes((named + "\n").getBytes(UTF_8));
  }

  @Override
  public void println(@Nullable Object line) {
    println(String.valueOf(line));
  }
}
