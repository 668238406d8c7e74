/**
 * ALTER, DELETE, UPDATE and redistribution of tables with buckets, while their inserts and queries
 * go on.
 */
@NullMarked
package dev.weft.initiator.change;

import org.jspecify.annotations.NullMarked;
