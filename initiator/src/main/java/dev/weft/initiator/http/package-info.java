/** ClickHouse's HTTP interface. */
@NullMarked
package dev.weft.initiator.http;

import org.jspecify.annotations.NullMarked;
