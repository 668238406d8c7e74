/** ClickHouse inside this process, through the C API of libchdb. */
@NullMarked
package dev.weft.ckbridge.embedded;

import org.jspecify.annotations.NullMarked;
