/** How processes talk: requests with replies, and exchanges of blocks. */
@NullMarked
package dev.weft.shuffle;

import org.jspecify.annotations.NullMarked;
