package dev.weft.initiator.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.concurrent.TaskGroup;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineSql;
import dev.weft.ckbridge.InsertStream;
import dev.weft.plan.codec.MessageCodec;
import dev.weft.plan.message.QueryProfile;
import dev.weft.plan.physical.SqlTemplate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The ended statements of one node's clients, in a MergeTree table of its embedded engine.
 *
 * <p>The table is on the local disk, and is attached anew at each start. So damage to it cannot
 * keep the engine from starting, and it is in no catalog, backup or object store. Statements are
 * written in batches, and before each read. The methods that read block.
 */
public final class StatementHistory implements AutoCloseable {
  public static final String DATABASE = "weft_history";

  /** Where its files are, within the engine's folder. */
  public static final Path FOLDER = Path.of("data", DATABASE);

  static final Tabulation<QueryProfile> COLUMNS =
      WeftTables.queries().text("profile", query -> new String(MessageCodec.encode(query), UTF_8));

  private static final Logger LOG = LoggerFactory.getLogger(StatementHistory.class);
  private static final String TABLE = DATABASE + ".statements";

  /** A process that is killed loses the statements of this long. */
  private static final Duration WRITE_DELAY = Duration.ofSeconds(5);

  /** A batch that has this size on the heap is written at once. */
  private static final long BATCH_BYTES = 4 << 20;

  /** A history that cannot be written must not fill the heap, so it then loses statements. */
  private static final long MOST_UNWRITTEN_BYTES = 4 * BATCH_BYTES;

  /** Past this size on disk, the oldest parts go before their time. */
  private static final long MOST_STORED_BYTES = 1L << 30;

  private static final int BATCHES_BETWEEN_TRIMS = 20;
  private static final Pattern DAMAGE =
      Pattern.compile(
          "CORRUPTED_DATA|METADATA_MISMATCH|ATTEMPT_TO_READ_AFTER_EOF|CANNOT_PARSE_\\w+");

  private final Engine engine;

  private final Path tableFolder;
  private final int days;
  private final TaskGroup writer = TaskGroup.serial(Pools.BLOCKING);

  /** Held while a batch is written. It guards the two fields below. */
  private final Object writing = new Object();

  private boolean attached;
  private long batches;

  private List<QueryProfile> unwritten = new ArrayList<>();
  private long unwrittenBytes;

  /**
   * @param days how long a statement is kept; or 0 to keep only the last ones, in memory
   */
  public StatementHistory(Engine engine, Path engineFolder, int days) {
    tableFolder = engineFolder.resolve(FOLDER).resolve("statements");
    this.engine = engine;

    this.days = days;
    // Its TTL applies only while it is attached.
    writer.schedule(WRITE_DELAY, this::writeOrLog);
  }

  /** A table expression with {@link #COLUMNS}, and with every statement that has ended by now. */
  public String source(SqlTemplate.History reference) {
    return "(SELECT * FROM %s WHERE %s)".formatted(table(), visibleTo(reference.user()));
  }

  /**
   * It does not block.
   *
   * @param bytes about what the profile takes on the heap
   */
  synchronized void add(QueryProfile query, long bytes) {
    if (unwritten.isEmpty()) {
      writer.schedule(WRITE_DELAY, this::writeOrLog);
    } else if (unwrittenBytes > MOST_UNWRITTEN_BYTES) {
      return;
    }
    if (unwrittenBytes < BATCH_BYTES && unwrittenBytes + bytes >= BATCH_BYTES) {
      var _ = writer.offer(this::writeOrLog);
    }
    unwritten.add(query);
    unwrittenBytes += bytes;
  }

  /**
   * The newest statement of an id.
   *
   * @param user null for any
   */
  List<QueryProfile> find(@Nullable String user, String id) {
    return profiles(
        visibleTo(user)
            + " AND query_id = "
            + SqlText.string(id)
            + " ORDER BY started DESC LIMIT 1");
  }

  List<QueryProfile> page(@Nullable String user, StatementOrder order) {
    return profiles(visibleTo(user) + " AND " + order.matchesSql() + order.pageSql());
  }

  long count(@Nullable String user, StatementOrder order) {
    return Value.whole(
        rows("SELECT count() FROM %s WHERE %s AND %s"
                .formatted(table(), visibleTo(user), order.matchesSql()))
            .getFirst()
            .getFirst());
  }

  private List<QueryProfile> profiles(String clauses) {
    return rows("SELECT profile FROM " + table() + " WHERE " + clauses).stream()
        .map(row -> MessageCodec.decode(((Value.Bytes) row.getFirst()).bytes(), QueryProfile.class))
        .toList();
  }

  /** A TTL removes rows only at a merge, so a read leaves the expired ones out itself. */
  private String visibleTo(@Nullable String user) {
    return (days == 0 ? "1" : "started > now() - INTERVAL " + days + " DAY")
        + (user == null ? "" : " AND user = " + SqlText.string(user));
  }

  /**
   * The table's name, once it is up to date. What was written can be read also from a full disk.
   */
  private String table() {
    synchronized (writing) {
      attach();
      writeOrLog();
    }
    return TABLE;
  }

  private void writeOrLog() {
    synchronized (writing) {
      List<QueryProfile> batch = takeUnwritten();
      try {
        attach();
        if (!batch.isEmpty()) {
          write(batch);
        }
      } catch (WeftException failure) {
        LOG.warn("The history loses {} statements: {}", batch.size(), failure.getMessage());
      }
    }
  }

  private synchronized List<QueryProfile> takeUnwritten() {
    List<QueryProfile> batch = unwritten;
    unwritten = new ArrayList<>();
    unwrittenBytes = 0;
    return batch;
  }

  private void write(List<QueryProfile> batch) {
    try (InsertStream insert =
        engine.insert(EngineCall.internal(), "INSERT INTO " + TABLE, "Native")) {
      insert.write(ClickHouseForm.encode(COLUMNS.fields(), COLUMNS.block(batch)));
      insert.finish();
    }
    if (days > 0 && batches++ % BATCHES_BETWEEN_TRIMS == 0) {
      trim(MOST_STORED_BYTES);
    }
  }

  /** Drops the oldest parts, until the others have at most this size. */
  void trim(long mostBytes) {
    long bytes = 0;
    for (List<Value> part :
        rows(
            "SELECT name, bytes_on_disk FROM system.parts WHERE active AND rows > 0 AND database = %s ORDER BY max_block_number DESC"
                .formatted(SqlText.string(DATABASE)))) {
      bytes += Value.whole(part.getLast());
      if (bytes > mostBytes) {
        execute(
            "ALTER TABLE %s DROP PART %s"
                .formatted(TABLE, SqlText.string(part.getFirst().toString())));
      }
    }
  }

  private void attach() {
    if (attached) {
      return;
    }
    String columns = EngineSql.structure(COLUMNS.fields());
    execute("CREATE DATABASE IF NOT EXISTS " + DATABASE + " ENGINE = Memory");
    // Such a database finds a table's files by its name, whatever its UUID.
    String attaching =
        """
        ATTACH TABLE IF NOT EXISTS %1$s UUID '%2$s' (%3$s) ENGINE = MergeTree
        PARTITION BY toDate(started) ORDER BY (started, query_id) TTL started + INTERVAL %4$s DAY
        SETTINGS storage_policy = 'default', ttl_only_drop_parts = 1,
          max_bytes_to_merge_at_max_space_in_pool = %5$s, old_parts_lifetime = 5,
          fsync_after_insert = 0, fsync_part_directory = 0, min_rows_to_fsync_after_merge = 0,
          max_suspicious_broken_parts = %6$s, max_suspicious_broken_parts_bytes = %6$s
        """
            .formatted(
                TABLE, UUID.randomUUID(), columns, days, MOST_STORED_BYTES / 16, Long.MAX_VALUE);
    try {
      execute(attaching);
    } catch (WeftException failure) {
      setAside(failure);
      execute(attaching);
    }
    if (days == 0) {
      execute("DROP TABLE " + TABLE + " SYNC");
      execute(
          "CREATE TABLE %s (%s) ENGINE = Memory SETTINGS max_rows_to_keep = %s"
              .formatted(TABLE, columns, QueryLog.MOST_QUERIES));
    }
    attached = true;
  }

  /** ClickHouse skips a broken part, but not a broken file of the table's own. */
  private void setAside(WeftException failure) {
    if (!DAMAGE.matcher(failure.clickHouseName()).matches()) {
      throw failure;
    }
    Path aside = tableFolder.resolveSibling("damaged-" + Instant.now().toEpochMilli());
    try {
      Files.move(tableFolder, aside);
    } catch (IOException unmoved) {
      failure.addSuppressed(unmoved);
      throw failure;
    }
    LOG.warn("The history starts anew, and its files are in {}: {}", aside, failure.getMessage());
  }

  private void execute(String sql) {
    engine.execute(EngineCall.internal(), sql);
  }

  private List<List<Value>> rows(String sql) {
    return engine.rows(EngineCall.internal(), sql);
  }

  /** Writes what is left. */
  @Override
  public void close() {
    writer.shutdown();
    writer.awaitTermination();
    if (hasUnwritten()) {
      writeOrLog();
    }
  }

  private synchronized boolean hasUnwritten() {
    return !unwritten.isEmpty();
  }
}
