/** Wires a node's client ports to its initiator. */
@NullMarked
package dev.weft.protocols;

import org.jspecify.annotations.NullMarked;
