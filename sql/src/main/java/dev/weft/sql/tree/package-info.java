/**
 * The syntax tree. It records what was written, and leaves the meaning to its readers. Every node
 * knows its place in the text.
 */
@NullMarked
package dev.weft.sql.tree;

import org.jspecify.annotations.NullMarked;
