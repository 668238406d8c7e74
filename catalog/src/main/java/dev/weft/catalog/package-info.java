/** What exists in the cluster: databases, tables, and where their buckets lie. */
@NullMarked
package dev.weft.catalog;

import org.jspecify.annotations.NullMarked;
