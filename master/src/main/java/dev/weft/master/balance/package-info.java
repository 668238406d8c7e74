/** Decides which node owns which bucket, and sees the moves through. */
@NullMarked
package dev.weft.master.balance;

import org.jspecify.annotations.NullMarked;
