/** The commit protocol's state in ZooKeeper, and the clock that orders commits. */
@NullMarked
package dev.weft.catalog.commit;

import org.jspecify.annotations.NullMarked;
