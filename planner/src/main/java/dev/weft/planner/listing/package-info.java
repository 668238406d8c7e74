/** SHOW, DESCRIBE and EXISTS, answered from the catalog in ClickHouse's shape or in MySQL's. */
@NullMarked
package dev.weft.planner.listing;

import org.jspecify.annotations.NullMarked;
