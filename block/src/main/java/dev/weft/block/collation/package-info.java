/** MySQL's collations. Text compares by its key, which Java and the engine compute alike. */
@NullMarked
package dev.weft.block.collation;

import org.jspecify.annotations.NullMarked;
