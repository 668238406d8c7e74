package dev.weft.worker.window;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.plan.expression.SortKey;
import dev.weft.plan.expression.WindowCall;
import dev.weft.worker.vector.Ordering;
import java.util.ArrayList;
import java.util.List;

/** Finds one bound of a RANGE frame with an offset, by binary search. */
final class RangeEdge {
  private final Pages pages;
  private final WindowCall.Bound.Range range;
  private final SortKey sortKey;
  private final boolean end;
  private final Ordering ordering;

  /** Each page's last key, so that a search reads only the page that it ends in. */
  private final List<Column> lastKeys = new ArrayList<>();

  RangeEdge(Pages pages, WindowCall.Bound.Range range, SortKey sortKey, boolean end) {
    this.pages = pages;
    this.range = range;
    this.sortKey = sortKey;
    this.end = end;
    ordering = Ordering.of(pages.types().get(range.key()));
    pages.onPage(
        page ->
            lastKeys.add(
                pages.block(page).column(range.key()).slice(pages.block(page).rows() - 1, 1)));
  }

  boolean isNull(int row) {
    Block block = pages.block(pages.pageOf(row));
    int position = row % pages.pageRows();
    return block.column(range.key()).nullAt(position)
        || block.column(range.limit()).nullAt(position);
  }

  /**
   * The first row from {@code from} up to {@code to} whose key sorts after the row's limit, or as a
   * start ties with it.
   */
  int search(int row, int from, int to) {
    Column limits = pages.block(pages.pageOf(row)).column(range.limit());
    int position = row % pages.pageRows();
    int page = pages.pageOf(from);
    for (int last = pages.pageOf(to - 1); page < last; ) {
      int middle = (page + last) >>> 1;
      if (precedes(lastKeys.get(middle), 0, limits, position)) {
        page = middle + 1;
      } else {
        last = middle;
      }
    }
    Column keys = pages.block(page).column(range.key());
    int first = pages.firstRow(page);
    int low = Math.max(from - first, 0);
    for (int high = Math.min(to - first, keys.size()); low < high; ) {
      int middle = (low + high) >>> 1;
      if (precedes(keys, middle, limits, position)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return first + low;
  }

  private boolean precedes(Column keys, int key, Column limits, int limit) {
    if (keys.nullAt(key)) {
      return sortKey.nullsFirst();
    }
    int comparison = ordering.compare(keys, key, limits, limit) * (sortKey.descending() ? -1 : 1);
    return comparison < 0 || (end && comparison == 0);
  }
}
