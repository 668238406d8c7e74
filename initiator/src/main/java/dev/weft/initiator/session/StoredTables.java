package dev.weft.initiator.session;

import dev.weft.initiator.backup.Backups;
import dev.weft.initiator.change.TableChanges;

/** What a node can do only where Weft's own nodes store the rows. */
public record StoredTables(TableChanges changes, Backups backups) {}
