/** Sessions, and the one executor of statements that all protocols share. */
@NullMarked
package dev.weft.initiator.session;

import org.jspecify.annotations.NullMarked;
