package dev.weft.worker.window;

import dev.weft.block.column.Column;
import dev.weft.worker.memory.Reservation;
import java.util.function.IntFunction;

/** Rank and select over the rows in which a column is not NULL, for IGNORE NULLS. */
final class NonNullRows {
  /** One page's non-NULL rows, and for each of its rows how many of those precede it. */
  private record Local(int[] rows, int[] before) {}

  private final Pages pages;
  private final IntFunction<Local> locals;
  private int[] beforePage = {};
  private int total;

  NonNullRows(Pages pages, int column) {
    this.pages = pages;
    locals = pages.cached((page, memory) -> count(pages.block(page).column(column), memory));
    Reservation memory = pages.reservation();
    pages.onPage(
        page -> {
          beforePage = memory.ensure(beforePage, page + 1L);
          beforePage[page] = total;
          total += locals.apply(page).before()[pages.block(page).rows()];
        });
  }

  /** The number of non-NULL rows before a row, which may be one past the last. */
  int before(int row) {
    int page = pages.pageOf(row);
    return row == pages.rows()
        ? total
        : beforePage[page] + locals.apply(page).before()[row - pages.firstRow(page)];
  }

  /** The non-NULL row that has {@code counted} such rows before it. */
  int row(int counted) {
    int page = 0;
    for (int last = pages.pageOf(pages.rows() - 1); page < last; ) {
      int middle = (page + last + 1) >>> 1;
      if (beforePage[middle] <= counted) {
        page = middle;
      } else {
        last = middle - 1;
      }
    }
    return pages.firstRow(page) + locals.apply(page).rows()[counted - beforePage[page]];
  }

  private static Local count(Column values, Reservation memory) {
    Local local = new Local(memory.ints(values.size()), memory.ints(values.size() + 1L));
    int count = 0;
    for (int row = 0; row < values.size(); row++) {
      if (!values.nullAt(row)) {
        local.rows()[count++] = row;
      }
      local.before()[row + 1] = count;
    }
    return local;
  }
}
