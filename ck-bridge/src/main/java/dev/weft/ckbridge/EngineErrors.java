package dev.weft.ckbridge;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Converts ClickHouse's errors to {@link WeftException}s. */
public final class EngineErrors {
  private static final Pattern HEAD =
      Pattern.compile("Code: (\\d{1,9})(?:\\.|, e\\.displayText\\(\\) =) [\\w:]*Exception: ");
  private static final Pattern NAME = Pattern.compile("\\.? \\(([A-Z][A-Z0-9_]{2,})\\)");

  /** Each layer of ClickHouse that rethrows an error adds its name and the version again. */
  private static final Pattern TAIL =
      Pattern.compile(
          "(\\.? \\([A-Z][A-Z0-9_]{2,}\\)|\\.? \\(version (?:[^()]|\\([^()]*\\)){1,80}\\)"
              + "| +\\(queryId=[^()]*\\)|, e\\.what\\(\\) = [\\w:]+){1,16}\\s*$");

  private static final Pattern INTERNALS =
      Pattern.compile(
          "(?s):? \\(in file/uri (\\([^)]*\\)|[^)])*\\)|:? While executing \\w+|: while executing 'FUNCTION .*|\\.? In scope .*");

  private static final Pattern NEEDED_MEMORY =
      Pattern.compile(
          "(?:Query memory limit|\\(for query\\)) exceeded: would use (\\d+(?:\\.\\d+)?) ([BKMGT])");

  private EngineErrors() {}

  /** Returns ClickHouse's error without the parts that quote Weft's generated SQL. */
  public static WeftException plain(WeftException failure) {
    return new WeftException(
        failure.clickHouseNumber(),
        failure.clickHouseName(),
        INTERNALS.matcher(failure.getMessage()).replaceAll("").strip());
  }

  /**
   * Parses a text such as {@code Code: 60. DB::Exception: Table t does not exist. (UNKNOWN_TABLE)}.
   */
  public static WeftException parse(String text) {
    Matcher head = HEAD.matcher(text);
    if (!head.find()) {
      return new WeftException(ErrorCode.ENGINE_ERROR, text.strip());
    }
    int number = Integer.parseInt(head.group(1));
    String message = HEAD.matcher(text.substring(head.end())).replaceAll("");
    String name = ErrorCode.ofClickHouseNumber(number).name();
    Matcher tail = TAIL.matcher(message);
    if (tail.find()) {
      name =
          NAME.matcher(tail.group())
              .results()
              .map(found -> found.group(1))
              .findFirst()
              .orElse(name);
      message = message.substring(0, tail.start());
    }
    return new WeftException(number, name, message.strip());
  }

  public static WeftException cancelled() {
    return new WeftException(ErrorCode.QUERY_WAS_CANCELLED, "The query was cancelled");
  }

  /**
   * The bytes that a statement needed when ClickHouse ended it for its own memory limit; or -1 for
   * any other failure.
   */
  public static long neededMemory(WeftException failure) {
    Matcher needed = NEEDED_MEMORY.matcher(failure.getMessage());
    return failure.code() == ErrorCode.MEMORY_LIMIT_EXCEEDED && needed.find()
        ? (long)
            Math.scalb(Double.parseDouble(needed.group(1)), 10 * "BKMGT".indexOf(needed.group(2)))
        : -1;
  }
}
