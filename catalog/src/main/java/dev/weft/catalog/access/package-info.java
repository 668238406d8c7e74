/** The users and roles of embedded nodes, and what each may do. */
@NullMarked
package dev.weft.catalog.access;

import org.jspecify.annotations.NullMarked;
