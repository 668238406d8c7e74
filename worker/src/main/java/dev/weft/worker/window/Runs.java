package dev.weft.worker.window;

import dev.weft.block.Block;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.sort.RowOrder;
import java.util.Arrays;
import java.util.function.IntFunction;

/** A division of the sorted rows into runs of equal keys: partitions, or peers. */
final class Runs {
  /** The runs of one page, as if it stood alone. */
  private record Local(int[] runOfRow, int[] starts) {
    int last() {
      return runOfRow[runOfRow.length - 1];
    }
  }

  private final Pages pages;
  private final RowOrder order;
  private final Reservation memory;
  private final IntFunction<Local> locals;

  /** For each page: the number and the start of its first row's run, and the end of its last's. */
  private int[] firstNumbers = {};

  private int[] firstStarts = {};
  private int[] lastEnds = {};

  /** The first page whose last run may go on. */
  private int open;

  Runs(Pages pages, RowOrder order) {
    this.pages = pages;
    this.order = order;
    memory = pages.reservation();
    locals = pages.cached(this::divide);
    pages.onPage(this::link);
  }

  int number(int row) {
    int page = pages.pageOf(row);
    int position = row - pages.firstRow(page);
    return firstNumbers[page] + (position == 0 ? 0 : locals.apply(page).runOfRow()[position]);
  }

  int start(int row) {
    int page = pages.pageOf(row);
    Local local = locals.apply(page);
    int run = local.runOfRow()[row - pages.firstRow(page)];
    return run == 0 ? firstStarts[page] : pages.firstRow(page) + local.starts()[run];
  }

  /** The first row after this row's run. */
  int end(int row) {
    int page = pages.pageOf(row);
    Local local = locals.apply(page);
    int run = local.runOfRow()[row - pages.firstRow(page)];
    if (run < local.last()) {
      return pages.firstRow(page) + local.starts()[run + 1];
    }
    return page < open ? lastEnds[page] : pages.rows();
  }

  private Local divide(int page, Reservation held) {
    Block sorted = pages.block(page);
    Local local = new Local(held.ints(sorted.rows()), held.ints(sorted.rows()));
    byte[] changes = order.changes(sorted);
    int run = 0;
    for (int row = 1; row < changes.length; row++) {
      // Written ahead without a branch, and kept only if a run does start here.
      local.starts()[run + 1] = row;
      run += changes[row];
      local.runOfRow()[row] = run;
    }
    return local;
  }

  private void link(int page) {
    firstNumbers = memory.ensure(firstNumbers, page + 1L);
    firstStarts = memory.ensure(firstStarts, page + 1L);
    lastEnds = memory.ensure(lastEnds, page + 1L);
    if (page == 0) {
      return;
    }
    int first = pages.firstRow(page);
    boolean continues =
        order.compare(pages.block(page - 1), pages.pageRows() - 1, pages.block(page), 0) == 0;
    firstNumbers[page] = number(first - 1) + (continues ? 0 : 1);
    firstStarts[page] = continues ? start(first - 1) : first;
    Local local = locals.apply(page);
    if (!continues || local.last() > 0) {
      Arrays.fill(lastEnds, open, page, continues ? first + local.starts()[1] : first);
      open = page;
    }
  }
}
