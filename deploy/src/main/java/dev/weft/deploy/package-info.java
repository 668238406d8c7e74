/** The weft command. */
@NullMarked
package dev.weft.deploy;

import org.jspecify.annotations.NullMarked;
