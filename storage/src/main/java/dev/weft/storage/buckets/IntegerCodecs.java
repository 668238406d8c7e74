package dev.weft.storage.buckets;

import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores whole numbers in only as many bits as they use, unless the column names a codec. Plain LZ4
 * is slow on their runs of zero bytes: TPC-H's keys and prices read twice as fast this way, and
 * take about half the space.
 */
public final class IntegerCodecs {
  private static final String PACKING = "T64, LZ4";
  public static final String CODEC = "CODEC(" + PACKING + ")";

  private static final Set<String> UNSTORED = Set.of("ALIAS", "EPHEMERAL");

  // The places of default_type and codec_expression in the rows of DESCRIBE.
  private static final int KIND_COLUMN = 2;
  private static final int CODEC_COLUMN = 5;

  /** ClickHouse's ILLEGAL_SYNTAX_FOR_CODEC_TYPE, which it gives before it changes anything. */
  private static final int UNSUITED_CODEC = 431;

  private static final Logger LOG = LoggerFactory.getLogger(IntegerCodecs.class);

  private IntegerCodecs() {}

  public static boolean suits(Type type) {
    return !(type instanceof Type.LowCardinality)
        && (type.bare() instanceof Type.Int
            || type.bare() instanceof Type.Decimal
            || type.bare() instanceof Type.DateTime)
        && (type.width() == Integer.BYTES || type.width() == Long.BYTES);
  }

  /**
   * Adds the codec to a bucket's columns, for the parts that are written from now on. A table that
   * ClickHouse will not alter keeps its codecs.
   */
  static void add(Engine engine, EngineCall call, String name, Table table) {
    List<String> plain = columns(engine, call, name, "");
    try {
      modify(
          engine,
          call,
          name,
          CODEC,
          table.columns().stream()
              .filter(column -> suits(column.type()) && plain.contains(column.name()))
              .map(TableColumn::name)
              .toList());
    } catch (WeftException refusal) {
      LOG.info("The numbers of {} stay unpacked: {}", table.shownName(), refusal.getMessage());
    }
  }

  /** Carries out a user's ALTER, which may give a column a type that the codec does not suit. */
  static void alter(Engine engine, EngineCall call, String name, String commands) {
    try {
      engine.execute(call, alterTable(name) + commands);
    } catch (WeftException failure) {
      if (failure.clickHouseNumber() != UNSUITED_CODEC) {
        throw failure;
      }
      modify(engine, call, name, "REMOVE CODEC", columns(engine, call, name, PACKING));
      engine.execute(call, alterTable(name) + commands);
    }
  }

  private static String alterTable(String name) {
    return "ALTER TABLE " + BucketTables.DATABASE + "." + name + " ";
  }

  /** The stored columns that have a codec, or with an empty one those that have none. */
  private static List<String> columns(Engine engine, EngineCall call, String name, String codec) {
    // Unlike system.columns, this costs no more on a node with thousands of buckets.
    return engine.rows(call, "DESCRIBE TABLE " + BucketTables.DATABASE + "." + name).stream()
        .filter(
            row ->
                !UNSTORED.contains(row.get(KIND_COLUMN).toString())
                    && row.get(CODEC_COLUMN).toString().equals(codec))
        .map(row -> row.getFirst().toString())
        .toList();
  }

  private static void modify(
      Engine engine, EngineCall call, String name, String change, List<String> columns) {
    if (!columns.isEmpty()) {
      engine.execute(
          call,
          columns.stream()
              .map(column -> "MODIFY COLUMN " + SqlText.identifier(column) + " " + change)
              .collect(Collectors.joining(", ", alterTable(name), "")));
    }
  }
}
