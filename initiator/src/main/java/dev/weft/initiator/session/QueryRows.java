package dev.weft.initiator.session;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.initiator.dispatch.RunningQuery;
import dev.weft.plan.message.QueryReply;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of a running query, up to a limit. */
final class QueryRows implements Result.Rows {
  private final RunningQuery query;
  private long wanted;

  QueryRows(RunningQuery query, long limit) {
    this.query = query;
    this.wanted = limit;
  }

  @Override
  public List<Field> fields() {
    return query.fields();
  }

  @Override
  public @Nullable Block next() {
    Block block = wanted == 0 ? null : query.next();
    if (block == null) {
      return null;
    }
    int rows = (int) Math.min(wanted, block.rows());
    wanted -= rows;
    return block.slice(0, rows);
  }

  @Override
  public long rowsScanned() {
    return query.reports().stream().mapToLong(QueryReply.TaskReport::rowsScanned).sum();
  }

  @Override
  public void close() {
    query.close();
  }
}
