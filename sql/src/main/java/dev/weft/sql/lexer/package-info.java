/** The one SQL lexer, which serves the initiator and the master. */
@NullMarked
package dev.weft.sql.lexer;

import org.jspecify.annotations.NullMarked;
