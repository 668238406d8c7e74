/**
 * The operators whose rows come from ClickHouse. Its calls block, so they run on threads of their
 * own.
 */
@NullMarked
package dev.weft.worker.scan;

import org.jspecify.annotations.NullMarked;
