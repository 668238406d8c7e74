/** Columns as primitive arrays, laid out as in the Native format. */
@NullMarked
package dev.weft.block.column;

import org.jspecify.annotations.NullMarked;
