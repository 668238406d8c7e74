/** Cuts SQL into tokens as ClickHouse and MySQL do. */
@NullMarked
package dev.weft.sql.lexer;

import org.jspecify.annotations.NullMarked;
