/** ClickHouse's data types, and boxed values of them. */
@NullMarked
package dev.weft.block.type;

import org.jspecify.annotations.NullMarked;
