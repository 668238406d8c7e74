/** The operator contract, and the drivers and threads that run operators. */
@NullMarked
package dev.weft.worker.pipeline;

import org.jspecify.annotations.NullMarked;
