/** What the commands that speak to a running node share. */
@NullMarked
package dev.weft.bench.client;

import org.jspecify.annotations.NullMarked;
