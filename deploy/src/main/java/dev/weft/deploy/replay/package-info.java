/** Runs an existing cluster's own queries on both engines, and reports how they compare. */
@NullMarked
package dev.weft.deploy.replay;

import org.jspecify.annotations.NullMarked;
