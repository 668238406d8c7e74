/** A catalog that follows the servers of an attached cluster, and DDL that goes to them. */
@NullMarked
package dev.weft.master.attached;

import org.jspecify.annotations.NullMarked;
