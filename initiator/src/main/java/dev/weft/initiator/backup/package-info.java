/** BACKUP and RESTORE of a database. */
@NullMarked
package dev.weft.initiator.backup;

import org.jspecify.annotations.NullMarked;
