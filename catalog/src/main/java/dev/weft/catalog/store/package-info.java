/** The cluster's shared state in ZooKeeper: the catalog's versions, leases and locks. */
@NullMarked
package dev.weft.catalog.store;

import org.jspecify.annotations.NullMarked;
