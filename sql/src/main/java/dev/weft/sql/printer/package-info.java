/** Writes parts of a syntax tree as SQL, in either dialect. */
@NullMarked
package dev.weft.sql.printer;

import org.jspecify.annotations.NullMarked;
