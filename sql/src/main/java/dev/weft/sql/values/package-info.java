/** MySQL's literals, and the values that its columns store for them. */
@NullMarked
package dev.weft.sql.values;

import org.jspecify.annotations.NullMarked;
