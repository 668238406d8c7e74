/** ClickHouse's native TCP protocol. */
@NullMarked
package dev.weft.initiator.tcp;

import org.jspecify.annotations.NullMarked;
