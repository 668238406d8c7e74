/**
 * A query as a tree: its expressions as parsed, and its clauses once Calcite has resolved their
 * names.
 */
@NullMarked
package dev.weft.planner.resolved;

import org.jspecify.annotations.NullMarked;
