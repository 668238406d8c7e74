package dev.weft.initiator.session;

import dev.weft.block.Block;
import dev.weft.block.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The first rows of a result. */
final class LimitedRows implements Result.Rows {
  private final Result.Rows rows;
  private long wanted;

  LimitedRows(Result.Rows rows, long limit) {
    this.rows = rows;
    this.wanted = limit;
  }

  @Override
  public List<Field> fields() {
    return rows.fields();
  }

  @Override
  public @Nullable Block next() {
    Block block = wanted == 0 ? null : rows.next();
    if (block == null) {
      return null;
    }
    int kept = (int) Math.min(wanted, block.rows());
    wanted -= kept;
    return block.slice(0, kept);
  }

  @Override
  public long rowsScanned() {
    return rows.rowsScanned();
  }

  @Override
  public void close() {
    rows.close();
  }
}
