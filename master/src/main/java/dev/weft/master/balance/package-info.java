/** Rebalancing: decides which node owns which bucket, and carries out the moves. */
@NullMarked
package dev.weft.master.balance;

import org.jspecify.annotations.NullMarked;
