/** Monitoring: statements and their stages, the cluster's state, and metrics. */
@NullMarked
package dev.weft.initiator.watch;

import org.jspecify.annotations.NullMarked;
