package dev.weft.initiator.session;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.mysql.MySqlType;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A result within the caps on it as a whole. */
final class LimitedRows implements Result.Rows {
  private final Result.Rows rows;
  private final long mostRows;
  private final long mostBytes;
  private final boolean breaks;
  private long wanted;
  private long givenRows;
  private long givenBytes;
  private @Nullable LongConsumer atEnd;

  /**
   * @param limit the rows after which the result ends, whatever the settings
   */
  LimitedRows(Result.Rows rows, Settings settings, long limit) {
    this.rows = rows;
    mostRows = cap(settings, "max_result_rows");
    mostBytes = cap(settings, "max_result_bytes");
    breaks = "break".equals(settings.changed().get("result_overflow_mode"));
    // JDBC's setMaxRows counts on an exact cut.
    wanted = breaks ? Math.min(limit, mostRows) : limit;
  }

  /** Has the listener told how many rows there were, once the last has been taken. */
  LimitedRows counted(LongConsumer listener) {
    atEnd = listener;
    return this;
  }

  private static long cap(Settings settings, String name) {
    long most = settings.amount(name);
    return most > 0 ? most : Long.MAX_VALUE;
  }

  @Override
  public List<Field> fields() {
    return rows.fields();
  }

  @Override
  public Map<Integer, MySqlType> declared() {
    return rows.declared();
  }

  @Override
  public @Nullable Block next() {
    Block block = wanted == 0 || (breaks && givenBytes >= mostBytes) ? null : rows.next();
    if (block == null) {
      LongConsumer listener = atEnd;
      atEnd = null;
      if (listener != null) {
        listener.accept(givenRows);
      }
      return null;
    }
    Block kept = block.slice(0, (int) Math.min(wanted, block.rows()));
    wanted -= kept.rows();
    givenRows += kept.rows();
    givenBytes += mostBytes == Long.MAX_VALUE ? 0 : NativeWriter.toBytes(fields(), kept).length;
    if (!breaks && (givenRows > mostRows || givenBytes > mostBytes)) {
      throw new WeftException(
          ErrorCode.TOO_MANY_ROWS_OR_BYTES,
          givenRows > mostRows
              ? "The result has more than max_result_rows, " + mostRows
              : "The result has more than max_result_bytes, " + mostBytes);
    }
    return kept;
  }

  @Override
  public void close() {
    rows.close();
  }
}
