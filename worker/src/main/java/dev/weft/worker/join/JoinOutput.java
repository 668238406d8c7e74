package dev.weft.worker.join;

import dev.weft.block.Block;
import dev.weft.block.column.ByteColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import java.util.List;
import java.util.function.IntFunction;

/** Gathers the columns of a join's result, and only those that it lists. */
final class JoinOutput {
  private final List<Integer> outputs;
  private final List<Type> probeTypes;
  private final List<Type> buildTypes;
  private final List<BuildColumn> build;

  JoinOutput(JoinShape shape, List<BuildColumn> build) {
    this.outputs = shape.plan().outputs();
    this.probeTypes = shape.probeTypes();
    this.buildTypes = shape.buildTypes();
    this.build = build;
  }

  /**
   * The probe's columns and then the build's. If each probe row is there once, they are not copied.
   */
  IntFunction<Column> columns(Block probe, Pairs pairs) {
    boolean whole = pairs.hasEachProbeRow(probe.rows());
    return index -> {
      if (index >= probeTypes.size()) {
        return build.get(index - probeTypes.size()).take(pairs.buildRows(), pairs.size());
      }
      return whole
          ? probe.column(index)
          : probe.column(index).take(pairs.probeRows(), pairs.size());
    };
  }

  Block pairs(Block probe, Pairs pairs) {
    return gather(pairs.size(), columns(probe, pairs));
  }

  /** Output for probe rows alone, with NULL in the build side's columns. */
  Block probeRows(Block probe, int[] rows, byte[] marks) {
    return gather(
        rows.length,
        index -> {
          if (index < probeTypes.size()) {
            Column column = probe.column(index);
            return rows.length == probe.rows() ? column : column.take(rows, rows.length);
          }
          int buildIndex = index - probeTypes.size();
          // The mark comes after the build's columns, and only where every probe row is given.
          return buildIndex == buildTypes.size()
              ? new ByteColumn(marks, null)
              : Columns.repeat(buildTypes.get(buildIndex), Value.NULL, rows.length);
        });
  }

  /** Output for build rows alone, with NULL in the probe side's columns. */
  Block buildRows(int[] rows) {
    return gather(
        rows.length,
        index ->
            index < probeTypes.size()
                ? Columns.repeat(probeTypes.get(index), Value.NULL, rows.length)
                : build.get(index - probeTypes.size()).take(rows, rows.length));
  }

  private Block gather(int rows, IntFunction<Column> column) {
    return new Block(outputs.stream().map(column::apply).toList(), rows);
  }
}
