/** Turns a query's stages into drivers, and sees them to their end. */
@NullMarked
package dev.weft.worker.task;

import org.jspecify.annotations.NullMarked;
