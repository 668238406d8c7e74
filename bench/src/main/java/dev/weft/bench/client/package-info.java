/** The HTTP client and the progress bar that the commands share. */
@NullMarked
package dev.weft.bench.client;

import org.jspecify.annotations.NullMarked;
