/** What an initiator does only for outside tables, whose rows lie in another system. */
@NullMarked
package dev.weft.initiator.outside;

import org.jspecify.annotations.NullMarked;
