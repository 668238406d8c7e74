package dev.weft.master.ddl;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.DroppedTable;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.catalog.access.TemporaryDatabases;
import dev.weft.catalog.store.CatalogDraft;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** Keeps the rows of dropped tables for a while, and brings them back. */
final class Trash {
  private Trash() {}

  /** How long a statement's dropped rows are to be kept. */
  static Duration keeping(boolean sync, SessionState session) {
    return sync
        ? Duration.ZERO
        : Duration.ofSeconds(session.settings().get(Settings.TRASH_SECONDS));
  }

  /** Call it before the tables are removed or replaced. */
  static void put(CatalogDraft draft, Collection<Table> tables, Duration keeping) {
    List<Table> own =
        tables.stream()
            .filter(table -> table.hasBuckets() && !TemporaryDatabases.is(table.database()))
            .toList();
    if (!own.isEmpty() && keeping.isPositive()) {
      long now = Instant.now().toEpochMilli();
      draft.trash(own, now, now + keeping.toMillis());
    }
  }

  /** The same for whatever has exactly this name. */
  static void put(CatalogDraft draft, ObjectName name, Duration keeping) {
    put(
        draft,
        Stream.ofNullable(draft.catalog().database(name.database()).tables().get(name.name()))
            .toList(),
        keeping);
  }

  /** Brings back the table of a name that was dropped last. */
  static void undrop(CatalogDraft draft, ObjectName dropped, ObjectName wanted) {
    Catalog catalog = draft.catalog();
    DroppedTable found =
        catalog.trash().reversed().stream()
            .filter(
                each ->
                    each.table().database().equals(dropped.database())
                        && each.table().name().equals(dropped.name()))
            .findFirst()
            .orElseThrow(
                () ->
                    new WeftException(
                        ErrorCode.UNKNOWN_TABLE,
                        "The trash has no table "
                            + dropped
                            + "; system.weft_trash lists what it has"));
    ObjectName name = wanted.forCreating(catalog);
    if (name.taken(catalog)) {
      throw new WeftException(
          ErrorCode.TABLE_ALREADY_EXISTS,
          "Table " + name + " already exists; add AS and another name");
    }
    draft.purge(found::equals);
    draft.put(found.table().renamed(name.database(), name.name()));
  }
}
