/** Reads tables that lie in other systems. */
@NullMarked
package dev.weft.ckbridge.outside;

import org.jspecify.annotations.NullMarked;
