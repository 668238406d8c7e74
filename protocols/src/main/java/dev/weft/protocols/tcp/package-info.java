/** ClickHouse's native TCP protocol. */
@NullMarked
package dev.weft.protocols.tcp;

import org.jspecify.annotations.NullMarked;
