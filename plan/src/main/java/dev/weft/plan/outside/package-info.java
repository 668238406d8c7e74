/** What names a table that lies in another system, and what is asked of it. */
@NullMarked
package dev.weft.plan.outside;

import org.jspecify.annotations.NullMarked;
