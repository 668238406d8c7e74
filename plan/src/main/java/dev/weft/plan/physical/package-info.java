/**
 * The physical plan: stages of operators, joined by exchanges. It names no node and no bucket
 * table.
 */
@NullMarked
package dev.weft.plan.physical;

import org.jspecify.annotations.NullMarked;
