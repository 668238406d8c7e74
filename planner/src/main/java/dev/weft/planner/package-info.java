/**
 * Turns a syntax tree and a catalog into a physical plan, with no network and no ZooKeeper. Each
 * phase is a package.
 */
@NullMarked
package dev.weft.planner;

import org.jspecify.annotations.NullMarked;
