/** Runs the tasks of queries on one node. */
@NullMarked
package dev.weft.worker;

import org.jspecify.annotations.NullMarked;
