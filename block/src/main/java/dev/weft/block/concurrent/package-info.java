/**
 * The threads of a process, and the ways to wait. No other server code makes a thread or sleeps.
 */
@NullMarked
package dev.weft.block.concurrent;

import org.jspecify.annotations.NullMarked;
