/** The master's service and its plan cache. */
@NullMarked
package dev.weft.master;

import org.jspecify.annotations.NullMarked;
