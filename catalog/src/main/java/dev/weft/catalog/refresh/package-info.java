/** What ZooKeeper records of the refreshes of materialized views and dictionaries. */
@NullMarked
package dev.weft.catalog.refresh;

import org.jspecify.annotations.NullMarked;
