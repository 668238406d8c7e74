package dev.weft.plan.message;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.settings.Settings;
import java.util.Set;

/** The rows and bytes that ClickHouse has read from tables, before any filter. */
public record ReadCounts(long rows, long bytes) {
  public static final ReadCounts NONE = new ReadCounts(0, 0);

  /** The settings that cap them, for a query as a whole. */
  public static final Set<String> CAPS = Set.of("max_rows_to_read", "max_bytes_to_read");

  public ReadCounts plus(ReadCounts other) {
    return new ReadCounts(rows + other.rows, bytes + other.bytes);
  }

  /** The later of two readings of one counter. */
  public ReadCounts max(ReadCounts other) {
    return new ReadCounts(Math.max(rows, other.rows), Math.max(bytes, other.bytes));
  }

  /** What was read since an earlier reading. */
  public ReadCounts since(ReadCounts earlier) {
    return new ReadCounts(Math.max(0, rows - earlier.rows), Math.max(0, bytes - earlier.bytes));
  }

  public void requireWithin(Settings settings) {
    require(rows, settings, "max_rows_to_read", ErrorCode.TOO_MANY_ROWS);
    require(bytes, settings, "max_bytes_to_read", ErrorCode.TOO_MANY_BYTES);
  }

  private static void require(long count, Settings settings, String cap, ErrorCode code) {
    long most = settings.amount(cap);
    if (most > 0 && count > most) {
      throw new WeftException(
          code, "The query's scans have read %d, and %s is %d".formatted(count, cap, most));
    }
  }
}
