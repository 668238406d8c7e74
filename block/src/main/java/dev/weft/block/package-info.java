/** Blocks of rows, which every other module passes around, and the error type. */
@NullMarked
package dev.weft.block;

import org.jspecify.annotations.NullMarked;
