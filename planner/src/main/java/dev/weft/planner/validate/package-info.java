/** Has Calcite check a query's structure and resolve its names against the catalog. */
@NullMarked
package dev.weft.planner.validate;

import org.jspecify.annotations.NullMarked;
