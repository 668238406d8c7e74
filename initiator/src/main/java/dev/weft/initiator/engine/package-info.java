/** ClickHouse's own engine, as {@code use_mpp_engine = 0} uses it: embedded or attached. */
@NullMarked
package dev.weft.initiator.engine;

import org.jspecify.annotations.NullMarked;
