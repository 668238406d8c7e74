/** Turns a query's stages into tasks and drivers, and manages their life cycle. */
@NullMarked
package dev.weft.worker.task;

import org.jspecify.annotations.NullMarked;
