/** How the processes of one cluster authenticate each other. */
@NullMarked
package dev.weft.plan.trust;

import org.jspecify.annotations.NullMarked;
