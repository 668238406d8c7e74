/** How the processes of one cluster know each other. */
@NullMarked
package dev.weft.plan.trust;

import org.jspecify.annotations.NullMarked;
