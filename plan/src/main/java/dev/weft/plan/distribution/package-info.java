/** The function that decides where a row belongs. */
@NullMarked
package dev.weft.plan.distribution;

import org.jspecify.annotations.NullMarked;
