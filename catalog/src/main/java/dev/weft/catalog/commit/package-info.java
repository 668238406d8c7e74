/** The records that decide whether an INSERT happened. */
@NullMarked
package dev.weft.catalog.commit;

import org.jspecify.annotations.NullMarked;
