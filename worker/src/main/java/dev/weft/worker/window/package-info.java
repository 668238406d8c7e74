/** Window functions. */
@NullMarked
package dev.weft.worker.window;

import org.jspecify.annotations.NullMarked;
