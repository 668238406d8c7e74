/** The one exception that users see, and its codes. */
@NullMarked
package dev.weft.block.error;

import org.jspecify.annotations.NullMarked;
