/** The master's part in an INSERT. */
@NullMarked
package dev.weft.master.insert;

import org.jspecify.annotations.NullMarked;
