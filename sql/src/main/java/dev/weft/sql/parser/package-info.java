/**
 * The grammar of all statements, in both dialects, by recursive descent. {@link
 * dev.weft.sql.parser.Parser} is the way in.
 */
@NullMarked
package dev.weft.sql.parser;

import org.jspecify.annotations.NullMarked;
