package dev.weft.ckbridge.attached;

import dev.weft.block.Block;
import dev.weft.block.ErrorCode;
import dev.weft.block.Field;
import dev.weft.block.WeftException;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.physical.SqlTemplate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A scan of one shard. Until its first block has come, another replica can take the place of one
 * that is lost.
 */
public final class ShardStream implements BlockStream {
  /** A user's profile may set any of these, and so cut a scan short without a word. */
  public static final Map<String, String> WHOLE_RESULTS = whole();

  private final BlockStream stream;
  private @Nullable Block first;

  private ShardStream(BlockStream stream, @Nullable Block first) {
    this.stream = stream;
    this.first = first;
  }

  /**
   * Starts a statement, and waits for its first block.
   *
   * @param tables those that it reads
   */
  public static BlockStream open(
      Servers servers,
      int shard,
      EngineCall call,
      String sql,
      List<SqlTemplate.ServerTable> tables) {
    return servers.onShard(
        shard,
        server -> {
          BlockStream stream = servers.engine(server).stream(call, sql);
          try {
            Block first = stream.next();
            // The statement has chosen its parts by now, so any that it reads would show here.
            for (SqlTemplate.ServerTable table : servers.changed(server, tables)) {
              throw new WeftException(
                  ErrorCode.NO_SUCH_DATA_PART,
                  "The parts of %s on %s are not those that ANALYZE TABLE checked; run the query again"
                      .formatted(table.shownName(), server.name()));
            }
            return new ShardStream(stream, first);
          } catch (RuntimeException failure) {
            stream.close();
            throw failure;
          }
        });
  }

  private static Map<String, String> whole() {
    Map<String, String> settings = new HashMap<>();
    Stream.of(
            "read_overflow_mode",
            "read_overflow_mode_leaf",
            "group_by_overflow_mode",
            "sort_overflow_mode",
            "result_overflow_mode",
            "timeout_overflow_mode",
            "timeout_overflow_mode_leaf",
            "set_overflow_mode",
            "join_overflow_mode",
            "transfer_overflow_mode",
            "distinct_overflow_mode")
        .forEach(name -> settings.put(name, "throw"));
    Stream.of(
            "limit",
            "offset",
            "extremes",
            "skip_unavailable_shards",
            "use_query_cache",
            "empty_result_for_aggregation_by_empty_set")
        .forEach(name -> settings.put(name, "0"));
    return Map.copyOf(settings);
  }

  @Override
  public @Nullable Block next() {
    Block block = first;
    first = null;
    return block == null ? stream.next() : block;
  }

  @Override
  public List<Field> fields() {
    return stream.fields();
  }

  @Override
  public void close() {
    stream.close();
  }
}
