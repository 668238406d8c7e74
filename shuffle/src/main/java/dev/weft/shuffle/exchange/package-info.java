/** The two ends of an exchange, and the flow of blocks and credit between them. */
@NullMarked
package dev.weft.shuffle.exchange;

import org.jspecify.annotations.NullMarked;
