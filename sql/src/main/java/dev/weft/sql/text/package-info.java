/**
 * What is done to a client's text before it is parsed: decoding, splitting and filling in values.
 * It needs only tokens.
 */
@NullMarked
package dev.weft.sql.text;

import org.jspecify.annotations.NullMarked;
