/** INSERT: reading rows, checking and completing them, and routing them to their buckets. */
@NullMarked
package dev.weft.initiator.insert;

import org.jspecify.annotations.NullMarked;
