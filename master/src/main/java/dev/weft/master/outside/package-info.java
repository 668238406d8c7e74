/** The master's part of outside tables, whose rows lie in another system. */
@NullMarked
package dev.weft.master.outside;

import org.jspecify.annotations.NullMarked;
