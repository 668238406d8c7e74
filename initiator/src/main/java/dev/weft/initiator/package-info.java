/** What a node does for its clients. */
@NullMarked
package dev.weft.initiator;

import org.jspecify.annotations.NullMarked;
