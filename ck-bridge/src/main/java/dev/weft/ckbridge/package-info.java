/** One interface to ClickHouse, whether it is embedded or a server. */
@NullMarked
package dev.weft.ckbridge;

import org.jspecify.annotations.NullMarked;
