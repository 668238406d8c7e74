/** Encodes messages and plans for the wire. */
@NullMarked
package dev.weft.plan.codec;

import org.jspecify.annotations.NullMarked;
