/** Asks a master for plans, starts their tasks on the nodes, and reads their results. */
@NullMarked
package dev.weft.initiator.dispatch;

import org.jspecify.annotations.NullMarked;
