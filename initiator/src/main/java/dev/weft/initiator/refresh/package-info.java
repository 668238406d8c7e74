/**
 * Refreshes materialized views and dictionaries, and loads dictionaries into the node's ClickHouse.
 */
@NullMarked
package dev.weft.initiator.refresh;

import org.jspecify.annotations.NullMarked;
