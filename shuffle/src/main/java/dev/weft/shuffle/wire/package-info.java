/** Connections between processes, and the frames that cross them. */
@NullMarked
package dev.weft.shuffle.wire;

import org.jspecify.annotations.NullMarked;
