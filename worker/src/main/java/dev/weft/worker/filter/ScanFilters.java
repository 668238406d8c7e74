package dev.weft.worker.filter;

import dev.weft.block.Block;
import dev.weft.block.type.Type;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Transform;
import dev.weft.worker.vector.BloomFilter;
import java.util.List;
import java.util.Map;

/**
 * The complete runtime filters of one scan.
 *
 * @param inSql by id, for ClickHouse to test
 * @param onColumns for the worker to test
 */
public record ScanFilters(Map<Integer, KeyFilter> inSql, List<ColumnTest> onColumns) {
  /**
   * A test that passes more of a block than this saves less than copying the rows that pass costs.
   */
  private static final double MOST_PASSING = 0.75;

  /**
   * How many blocks then go untested. Later rows may differ, as in a table that is sorted by the
   * key.
   */
  private static final int UNTESTED_BLOCKS = 15;

  /** A Bloom filter on one of the scan's columns. */
  public record ColumnTest(int column, Type type, BloomFilter keys) {}

  /** One lane of the scan, without most of the rows that cannot match. */
  public Operator tested(Operator lane) {
    Operator rows = lane;
    for (ColumnTest test : onColumns) {
      rows = new Transform(rows, new Tester(test)::keep);
    }
    return rows;
  }

  private static final class Tester {
    private final ColumnTest test;
    private int[] positions = {};
    private int untested;

    Tester(ColumnTest test) {
      this.test = test;
    }

    Block keep(Block block) {
      if (untested > 0) {
        untested--;
        return block;
      }
      if (positions.length < block.rows()) {
        positions = new int[block.rows()];
      }
      int count = test.keys().select(test.type(), block.column(test.column()), positions);
      if (count > MOST_PASSING * block.rows()) {
        untested = UNTESTED_BLOCKS;
        return block;
      }
      return block.take(positions, count);
    }
  }
}
