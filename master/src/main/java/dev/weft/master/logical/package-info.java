/** The logical plan that the optimizer rewrites: relations, and scalars over their variables. */
@NullMarked
package dev.weft.master.logical;

import org.jspecify.annotations.NullMarked;
