/** What the optimizer knows of tables' sizes and values. */
@NullMarked
package dev.weft.master.statistics;

import org.jspecify.annotations.NullMarked;
