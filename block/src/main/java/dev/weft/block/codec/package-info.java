/**
 * ClickHouse's Native format, in which blocks cross between Weft and ClickHouse and between nodes.
 */
@NullMarked
package dev.weft.block.codec;

import org.jspecify.annotations.NullMarked;
