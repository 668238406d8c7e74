/** The requests that processes send each other, and their replies. */
@NullMarked
package dev.weft.plan.message;

import org.jspecify.annotations.NullMarked;
