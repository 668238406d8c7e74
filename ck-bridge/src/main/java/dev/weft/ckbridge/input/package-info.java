/**
 * The one reader of users' data, for INSERT and for outside files. ClickHouse cuts a format into
 * values, and this package finds a file's layout and gives each value its column's type, because
 * ClickHouse's own readers wrap numbers and guess dates.
 */
@NullMarked
package dev.weft.ckbridge.input;

import org.jspecify.annotations.NullMarked;
