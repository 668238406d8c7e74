/** Temporary tables, which are ordinary ones in a database that only their session names. */
@NullMarked
package dev.weft.initiator.temporary;

import org.jspecify.annotations.NullMarked;
