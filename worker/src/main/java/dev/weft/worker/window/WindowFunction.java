package dev.weft.worker.window;

import dev.weft.block.column.Column;

/** One call's values for a run of the sorted rows, within one page. */
@FunctionalInterface
interface WindowFunction {
  Column compute(int from, int count);
}
