package dev.weft.worker.scan;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.FetchedBlock;
import dev.weft.plan.message.ReadCounts;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts what one task's scans have read from tables, and the rows that ClickHouse gave for that.
 * Safe for many threads.
 */
public final class ReadMeter {
  private final AtomicLong fetched = new AtomicLong();
  private final Set<Statement> open = new HashSet<>();
  private ReadCounts ended = ReadCounts.NONE;

  /** One statement's share of the counts. */
  final class Statement implements AutoCloseable {
    private final Supplier<ReadCounts> sampler;
    private ReadCounts read = ReadCounts.NONE;
    private long given;

    private Statement(Supplier<ReadCounts> sampler) {
      this.sampler = sampler;
    }

    /** Opens the statement. A server that fails before its first row tells what it had read. */
    BlockStream open(Supplier<BlockStream> opener) {
      try {
        return opener.get();
      } catch (WeftException failure) {
        // After these two, the server may be one that does not answer.
        if (failure.code() != ErrorCode.QUERY_WAS_CANCELLED
            && failure.code() != ErrorCode.NETWORK_ERROR) {
          note(sampler.get(), 0);
        }
        throw failure;
      }
    }

    /** Takes the statement's next block, and its counts, also if it fails. */
    @Nullable FetchedBlock fetch(BlockStream stream) {
      FetchedBlock block = null;
      try {
        block = stream.fetch();
        return block;
      } finally {
        note(stream.read(), block == null ? 0 : block.rows());
      }
    }

    private void note(ReadCounts counts, int rows) {
      fetched.addAndGet(rows);
      synchronized (ReadMeter.this) {
        read = read.max(counts);
        given += rows;
      }
    }

    /** An old server tells nothing, but it has read at least the rows that it gave. */
    private ReadCounts counts() {
      return read.equals(ReadCounts.NONE) ? new ReadCounts(given, 0) : read;
    }

    @Override
    public void close() {
      synchronized (ReadMeter.this) {
        open.remove(this);
        ended = ended.plus(counts());
      }
    }
  }

  /**
   * @param sampler asks ClickHouse what the statement has read so far
   */
  synchronized Statement begin(Supplier<ReadCounts> sampler) {
    Statement statement = new Statement(sampler);
    open.add(statement);
    return statement;
  }

  /**
   * Asks ClickHouse about the running statements, since one that filters or aggregates may give no
   * block for long. It blocks.
   */
  public void sample() {
    List<Statement> running;
    synchronized (this) {
      running = List.copyOf(open);
    }
    running.forEach(statement -> statement.note(statement.sampler.get(), 0));
  }

  public synchronized ReadCounts read() {
    return open.stream().map(Statement::counts).reduce(ended, ReadCounts::plus);
  }

  public long rowsFetched() {
    return fetched.get();
  }
}
