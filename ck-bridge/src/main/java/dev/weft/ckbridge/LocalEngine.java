package dev.weft.ckbridge;

import dev.weft.block.Field;
import dev.weft.plan.message.ReadCounts;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The engine inside this process, which can also query data that the process streams to it. */
public interface LocalEngine extends Engine {
  /**
   * Opens a source of rows for one query.
   *
   * @param fields the columns, or none to let ClickHouse take them from the data
   */
  default Feed feed(String format, List<Field> fields) {
    return feed(format, EngineSql.structure(fields));
  }

  /** Opens a source whose columns are given as ClickHouse's SQL, and so may have defaults. */
  Feed feed(String format, String structure);

  /** Starts a query whose blocks stay undecoded, so that they may have any type. */
  EncodedBlocks blocks(EngineCall call, String sql);

  /** Closing it stops the query. */
  interface EncodedBlocks extends AutoCloseable {
    /** One Native block, or null after the last. */
    byte @Nullable [] nextEncoded();

    /** What ClickHouse has read for the blocks so far. */
    ReadCounts read();

    @Override
    void close();
  }

  /**
   * A pipe into ClickHouse: one thread writes bytes while a query on another reads them as a table.
   */
  interface Feed extends AutoCloseable {
    /** The table expression to select from. */
    String table();

    /**
     * Sends the buffer's remaining bytes, waiting while ClickHouse is behind.
     *
     * @return false once the feed has been closed
     */
    boolean write(ByteBuffer data);

    /** Ends the data. */
    void finish();

    /**
     * Wakes the writer and the query, from any thread; close it whenever the query ends or is
     * cancelled. The query may mistake that for the end of the data, so its result is valid only if
     * {@link #finish} came first.
     */
    @Override
    void close();
  }
}
