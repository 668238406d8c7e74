/** The statements and system tables that only a cluster of embedded nodes has. */
@NullMarked
package dev.weft.initiator.embedded;

import org.jspecify.annotations.NullMarked;
