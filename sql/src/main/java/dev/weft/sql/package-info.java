/**
 * One lexer, one grammar and one syntax tree for every statement, in each dialect. No other module
 * sees tokens.
 */
@NullMarked
package dev.weft.sql;

import org.jspecify.annotations.NullMarked;
