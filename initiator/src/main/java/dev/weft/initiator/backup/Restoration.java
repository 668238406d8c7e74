package dev.weft.initiator.backup;

import com.google.common.collect.Maps;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Derivation;
import dev.weft.catalog.DerivationText;
import dev.weft.catalog.Dictionary;
import dev.weft.catalog.MaterializedView;
import dev.weft.catalog.ObjectName;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.initiator.insert.Inserts;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.outside.SourceCipher;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.Dialect;
import dev.weft.sql.printer.SqlPrinter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Makes a database from a backup, by the DDL and the inserts that its user could run. The tables
 * are filled under other names, and get their own in one step.
 */
record Restoration(
    MasterClient master,
    Inserts inserts,
    SourceCipher seal,
    SessionState session,
    BackupManifest contents,
    BackupLocation place,
    String database,
    Backups.Job job) {
  /**
   * @param whole whether all of a database is restored, which must then be absent or empty
   */
  void run(Catalog catalog, boolean whole) {
    Optional<Database> existing = Optional.ofNullable(catalog.databases().get(database));
    Collection<String> taken = existing.<Collection<String>>map(Database::names).orElse(List.of());
    if (!whole && taken.contains(contents.tables().getFirst().name())) {
      throw new WeftException(
          ErrorCode.TABLE_ALREADY_EXISTS,
          "Table %s.%s already exists; drop it, or restore AS another name"
              .formatted(database, contents.tables().getFirst().name()));
    }
    if (whole && !taken.isEmpty()) {
      throw new WeftException(
          ErrorCode.DATABASE_ALREADY_EXISTS,
          "The database " + database + " is not empty; drop it, or restore AS another name");
    }
    defineInMySql(
        "CREATE DATABASE IF NOT EXISTS "
            + SqlPrinter.name(database, Dialect.MYSQL)
            + " COLLATE "
            + contents.collation().sql());
    String prefix = "filling_" + UUID.randomUUID().toString().replace("-", "") + "_";
    List<String> drafts = new ArrayList<>();
    List<String> renames = new ArrayList<>();
    try {
      for (BackupManifest.StoredTable table : contents.tables()) {
        job.cancellation().check();
        int done = drafts.size();
        String draft = prefix + done;
        drafts.add(SqlText.qualified(database, draft));
        renames.add(drafts.getLast() + " TO " + SqlText.qualified(database, table.name()));
        if (table.inMySql()) {
          defineInMySql(
              "CREATE TABLE "
                  + SqlPrinter.name(database, Dialect.MYSQL)
                  + "."
                  + draft
                  + " "
                  + table.definition());
        } else {
          define("CREATE TABLE " + drafts.getLast() + " " + table.declaration(seal));
        }
        if (table.hasRows()) {
          // Each commit makes its own cancellation final.
          Cancellation cancellation = new Cancellation();
          job.cancellation().onCancel(cancellation::cancel);
          inserts.restore(
              database,
              draft,
              session,
              table.id(),
              bucket -> place.inside(contents.folder(table.id(), bucket)),
              cancellation,
              share -> job.progress().accept((done + share) / contents.tables().size()));
        }
      }
      job.cancellation().check();
      if (!renames.isEmpty()) {
        define("RENAME TABLE " + String.join(", ", renames));
      }
    } catch (WeftException failure) {
      define(
          (existing.isEmpty()
                  ? "DROP DATABASE " + SqlText.identifier(database)
                  : "DROP TABLE IF EXISTS " + String.join(", ", drafts))
              + " SYNC");
      throw failure;
    }
    Map<String, Runnable> views = new LinkedHashMap<>();
    contents.views().forEach(view -> views.put(view.name(), () -> create(view)));
    contents.derivations().forEach(derived -> views.put(derived.name(), () -> create(derived)));
    createViews(views);
  }

  /** One may read another, so those that fail are tried again while any succeeds. */
  private void createViews(Map<String, Runnable> views) {
    Map<String, WeftException> failed = new LinkedHashMap<>();
    views.forEach(
        (name, creation) -> {
          try {
            creation.run();
          } catch (WeftException failure) {
            failed.put(name, failure);
          }
        });
    if (failed.size() < views.size()) {
      createViews(Maps.filterKeys(views, failed::containsKey));
    } else if (!failed.isEmpty()) {
      WeftException first = failed.values().iterator().next();
      throw new WeftException(
          first.code(),
          "The tables are restored, but not the views "
              + failed.keySet()
              + ". "
              + first.getMessage());
    }
  }

  private void create(BackupManifest.StoredDerivation stored) {
    Derivation derivation = stored.derivation().mapSource(seal::open).moved(this::restored);
    SessionState own =
        switch (derivation) {
          case MaterializedView view ->
              session
                  .in(view.database())
                  .with(Settings.SQL_DIALECT, view.dialect().name().toLowerCase(Locale.ROOT));
          case Dictionary dictionary ->
              session.in(dictionary.database()).with(Settings.SQL_DIALECT, "clickhouse");
          case Derivation.Alias _ -> session.with(Settings.SQL_DIALECT, "clickhouse");
        };
    master.change(
        new MasterRequest.Define(
            new DerivationText(new ObjectName(database, stored.name()), true)
                .of(derivation, stored.definition()),
            own));
  }

  /** What a database's name in the backup means now. */
  private String restored(String name) {
    return name.equals(contents.database()) ? database : name;
  }

  private void create(BackupManifest.StoredView view) {
    UnaryOperator<String> quoted = name -> SqlPrinter.name(name, view.dialect());
    String sql =
        "CREATE VIEW %s.%s %s AS %s"
            .formatted(
                quoted.apply(database),
                quoted.apply(view.name()),
                view.columns().isEmpty()
                    ? ""
                    : view.columns().stream()
                        .map(quoted)
                        .collect(Collectors.joining(", ", "(", ")")),
                view.sql());
    SessionState own =
        new SessionState(session.login(), restored(view.database()), session.settings());
    master.change(
        new MasterRequest.Define(
            sql, own.with(Settings.SQL_DIALECT, view.dialect().name().toLowerCase(Locale.ROOT))));
  }

  private void define(String sql) {
    master.change(new MasterRequest.Define(sql, session.with(Settings.SQL_DIALECT, "clickhouse")));
  }

  private void defineInMySql(String sql) {
    master.change(new MasterRequest.Define(sql, session.with(Settings.SQL_DIALECT, "mysql")));
  }
}
