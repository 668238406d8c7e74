/** Weft's grammar for queries, in both dialects. It builds Calcite's nodes. */
@NullMarked
package dev.weft.planner.parse;

import org.jspecify.annotations.NullMarked;
