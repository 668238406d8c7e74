/**
 * Keeps the PRIMARY and UNIQUE keys of MySQL's tables unique, and numbers their AUTO_INCREMENT
 * columns.
 */
@NullMarked
package dev.weft.initiator.keys;

import org.jspecify.annotations.NullMarked;
