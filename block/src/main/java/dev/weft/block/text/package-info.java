/** Values as text, and text as values. */
@NullMarked
package dev.weft.block.text;

import org.jspecify.annotations.NullMarked;
