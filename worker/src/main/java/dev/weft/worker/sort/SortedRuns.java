package dev.weft.worker.sort;

import dev.weft.block.Block;
import dev.weft.block.type.Type;
import dev.weft.plan.expression.SortKey;
import dev.weft.worker.pipeline.Limit;
import dev.weft.worker.pipeline.Operator;
import dev.weft.worker.pipeline.Resize;
import dev.weft.worker.pipeline.Step;
import dev.weft.worker.spill.SpillFile;
import dev.weft.worker.spill.SpilledRows;
import dev.weft.worker.spill.Workspace;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The disk half of an external merge sort: it stores sorted runs, and then emits the first rows of
 * their merge.
 */
final class SortedRuns implements Operator {
  /** A merge holds a page of each run, and sorts a copy of them. More runs take several passes. */
  private static final int FAN_IN = 32;

  private final List<Type> types;
  private final List<SortKey> keys;
  private final long limit;
  private final Workspace space;
  private final SpillFile file;
  private final Deque<SpilledRows> runs = new ArrayDeque<>();
  private int pageRows = 1;
  private @Nullable Operator merge;

  /** The run that an intermediate merge pass writes; null in the last pass. */
  private @Nullable SpilledRows longer;

  SortedRuns(List<Type> types, List<SortKey> keys, long limit, Workspace space) {
    this.types = types;
    this.keys = keys;
    this.limit = limit;
    this.space = space;
    file = space.file(types);
  }

  /** Spills the rows at these positions as one run. */
  void add(Block rows, int[] positions) {
    SpilledRows run = new SpilledRows(file);
    pageRows = space.pageRows(rows);
    for (int from = 0; from < positions.length; from += pageRows) {
      int count = Math.min(pageRows, positions.length - from);
      run.add(rows.take(Arrays.copyOfRange(positions, from, from + count), count));
    }
    runs.add(run);
  }

  @Override
  public Step next() {
    if (merge == null) {
      // An early pass takes no more runs than it must.
      int count = runs.size() <= FAN_IN ? runs.size() : Math.min(FAN_IN, runs.size() - FAN_IN + 1);
      List<Operator> readers = Stream.generate(() -> runs.remove().reader()).limit(count).toList();
      longer = runs.isEmpty() ? null : new SpilledRows(file);
      merge =
          new Resize(
              new Limit(new Merge(readers, types, keys), 0, limit),
              longer == null ? space.blockRows() : pageRows,
              space.memory());
    }
    Step step = merge.next();
    if (longer == null) {
      return step;
    }
    if (step instanceof Step.Rows(Block block)) {
      longer.add(block);
    } else if (step instanceof Step.End) {
      runs.add(longer);
      merge.close();
      merge = null;
    }
    return Step.AGAIN;
  }

  @Override
  public void close() {
    if (merge != null) {
      merge.close();
    }
    file.close();
  }
}
