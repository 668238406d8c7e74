/** Users, roles and grants on embedded nodes: their statements, and the grants that DDL needs. */
@NullMarked
package dev.weft.master.access;

import org.jspecify.annotations.NullMarked;
