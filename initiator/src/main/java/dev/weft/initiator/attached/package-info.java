/** What an initiator does only on a cluster that is attached to ClickHouse servers. */
@NullMarked
package dev.weft.initiator.attached;

import org.jspecify.annotations.NullMarked;
