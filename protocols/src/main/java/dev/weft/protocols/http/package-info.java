/** ClickHouse's HTTP interface. */
@NullMarked
package dev.weft.protocols.http;

import org.jspecify.annotations.NullMarked;
