package dev.weft.ckbridge;

import dev.weft.block.type.Value;
import dev.weft.plan.message.ReadCounts;
import java.io.OutputStream;
import java.util.List;

/**
 * A ClickHouse, embedded or a server. It is safe for many threads. Every call, and every call on
 * what it returns, blocks: never make one on a driver's thread or Netty's. Failures are {@link
 * dev.weft.block.error.WeftException}s that keep ClickHouse's code.
 */
public interface Engine extends AutoCloseable {
  /** Runs a statement that has no result. */
  void execute(EngineCall call, String sql);

  /** Starts a query. Back-pressure keeps ClickHouse only a little ahead of the reader. */
  BlockStream stream(EngineCall call, String sql);

  /**
   * Runs a query, and writes its result in one of ClickHouse's output formats as it comes.
   *
   * @return what it read
   */
  ReadCounts format(EngineCall call, String sql, String format, OutputStream output);

  /** Starts an INSERT, given its text up to the data: {@code INSERT INTO t (a, b)}. */
  InsertStream insert(EngineCall call, String head, String format);

  /** Fails the running calls that have this query id, from any thread. */
  void cancel(String queryId);

  /**
   * What the running calls with this query id had read a moment ago, or one that a server has just
   * refused. It never fails, and gives none if the engine does not tell.
   */
  default ReadCounts readSoFar(String queryId) {
    return ReadCounts.NONE;
  }

  /** Runs a query with a small result, and boxes it. */
  default List<List<Value>> rows(EngineCall call, String sql) {
    return stream(call, sql).rest();
  }

  @Override
  void close();
}
