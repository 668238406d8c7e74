/** A whole cluster as processes on one machine. */
@NullMarked
package dev.weft.deploy.local;

import org.jspecify.annotations.NullMarked;
