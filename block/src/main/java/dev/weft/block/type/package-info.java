/** ClickHouse's data types, exactly, and single values of them. */
@NullMarked
package dev.weft.block.type;

import org.jspecify.annotations.NullMarked;
