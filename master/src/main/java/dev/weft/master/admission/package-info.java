/** Resource groups, and the queues in which their queries wait. */
@NullMarked
package dev.weft.master.admission;

import org.jspecify.annotations.NullMarked;
