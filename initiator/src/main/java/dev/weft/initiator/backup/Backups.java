package dev.weft.initiator.backup;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.ServerZone;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Database;
import dev.weft.catalog.Dictionary;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Rights;
import dev.weft.catalog.access.Scope;
import dev.weft.catalog.commit.AutoIncrementCounters;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.initiator.dispatch.Dispatcher;
import dev.weft.initiator.dispatch.QueryWatcher;
import dev.weft.initiator.insert.Inserts;
import dev.weft.initiator.insert.NodeSteps;
import dev.weft.plan.codec.MessageCodec;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.StorageRequest;
import dev.weft.plan.outside.SourceCipher;
import dev.weft.plan.settings.SessionState;
import dev.weft.shuffle.Messenger;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Statement;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.DoubleConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * {@code BACKUP DATABASE name TO place}, and {@code RESTORE DATABASE name [AS other] FROM place} or
 * the same with {@code TABLE}.
 */
public record Backups(
    Messenger messenger,
    ClusterView cluster,
    AutoIncrementCounters counters,
    Engine engine,
    Dispatcher dispatcher,
    Inserts inserts,
    SourceCipher seal,
    Path folder) {

  /**
   * @param progress is told the share of the work that is done
   */
  record Job(Cancellation cancellation, DoubleConsumer progress) {}

  /** False if the statement is neither. It blocks. */
  public boolean execute(
      Statement.Definition statement,
      SessionState session,
      Cancellation cancellation,
      QueryWatcher watcher) {
    if (!(statement.ddl() instanceof Ddl.Backup || statement.ddl() instanceof Ddl.Restore)) {
      return false;
    }
    Rights rights = cluster.latestCatalog().accounts().rights(session.login());
    Job job = new Job(cancellation, share -> watcher.advanced((int) (100 * share)));
    if (statement.requireWhole() instanceof Ddl.Restore restore) {
      restore(restore, rights, session, job);
    } else {
      backUp((Ddl.Backup) statement.ddl(), rights, job);
    }
    return true;
  }

  private BackupLocation location(Expression.Call written, Rights rights) {
    BackupLocation place = BackupLocation.of(written, folder);
    rights.require(Scope.ALL, place.privilege());
    return place;
  }

  private void restore(Ddl.Restore statement, Rights rights, SessionState session, Job job) {
    BackupLocation place = location(statement.location(), rights);
    boolean whole = statement.whole();
    String name = whole ? statement.from().last() : statement.from().databaseOr(session.database());
    String target = whole ? statement.to().last() : statement.to().databaseOr(session.database());
    rights.require(
        Scope.of(target), Privilege.CREATE, Privilege.INSERT, Privilege.SELECT, Privilege.DROP);
    BackupManifest contents =
        place
            .contents(engine)
            .map(BackupManifest::decode)
            .orElseThrow(() -> invalid("There is no whole backup at " + place));
    if (!contents.database().equalsIgnoreCase(name)) {
      throw invalid("The backup at " + place + " is one of the database " + contents.database());
    }
    if (!contents.zone().equals(ServerZone.name())) {
      throw invalid(
          "The backup at %s was made in the time zone %s, on which its partitions and keys depend, and this cluster's is %s"
              .formatted(place, contents.zone(), ServerZone.name()));
    }
    new Restoration(
            dispatcher.master(),
            inserts,
            seal,
            session,
            whole ? contents : contents.only(statement.from().last(), statement.to().last()),
            place,
            target,
            job)
        .run(cluster.catalog(), whole);
  }

  private void backUp(Ddl.Backup statement, Rights rights, Job job) {
    BackupLocation place = location(statement.location(), rights);
    Database database = cluster.catalog().readableBy(rights).database(statement.database());
    String exact = database.name();
    if (database.source() != null) {
      throw invalid(
          "The database "
              + exact
              + " lies on another server, so Weft has nothing of it to back up");
    }
    if (Stream.concat(
            database.tables().values().stream().flatMap(table -> table.source().stream()),
            database.derivations().values().stream()
                .flatMap(
                    derived ->
                        Stream.ofNullable(
                            derived instanceof Dictionary dictionary
                                ? dictionary.outside()
                                : null)))
        .anyMatch(source -> !source.secrets().isEmpty())) {
      // Whoever restores the backup on this cluster can read its outside tables for good.
      rights.require(Scope.ALL, Privilege.CREATE_USER);
    }
    rights.require(Scope.of(exact), Privilege.SELECT);
    if (place.contents(engine).isPresent()) {
      throw invalid("There is a backup at " + place + " already");
    }
    place.finish(engine, MessageCodec.encode(backUp(exact, place, job)));
  }

  private BackupManifest backUp(String name, BackupLocation place, Job job) {
    Stopwatch searching = Stopwatch.createStarted();
    while (true) {
      try {
        return backUp(cluster.catalog(), name, place, job);
      } catch (WeftException failure) {
        job.cancellation().check();
        if (!dispatcher.mayFindBuckets(failure, searching.elapsed())) {
          throw failure;
        }
      }
    }
  }

  /** All tables are read at one time, as by one query. */
  private BackupManifest backUp(Catalog catalog, String name, BackupLocation place, Job job) {
    Database database = catalog.database(name);
    BackupManifest contents =
        BackupManifest.of(
            counters
                .shownIn(catalog, table -> table.database().equals(database.name()))
                .database(name),
            seal);
    Map<String, NodeAddress> live = Maps.uniqueIndex(cluster.liveNodes(), NodeAddress::name);
    String pin = UUID.randomUUID().toString();
    ListMultimap<NodeAddress, StorageRequest.Backup> work = ArrayListMultimap.create();
    for (Table table : database.tables().values()) {
      List<String> holders = catalog.holders(table);
      for (String holder :
          table.distribution() instanceof Distribution.Broadcast
              ? holders.subList(0, 1)
              : holders) {
        if (!live.containsKey(holder)) {
          throw new WeftException(
              ErrorCode.ALL_REPLICAS_LOST,
              "The backup needs rows of %s that are on %s, which is not running"
                  .formatted(table.shownName(), holder));
        }
        for (int bucket : catalog.bucketsOn(holder, table)) {
          work.put(
              live.get(holder),
              new StorageRequest.Backup(
                  pin,
                  catalog.version(),
                  table.id(),
                  bucket,
                  place.inside(contents.folder(table.id(), bucket))));
        }
      }
    }
    List<NodeAddress> nodes = List.copyOf(work.keySet());
    dispatcher
        .pinning()
        .pin(
            pin,
            catalog,
            nodes,
            work.values().stream().map(StorageRequest.Backup::tableId).collect(Collectors.toSet()));
    try {
      NodeSteps.run(Multimaps.asMap(work), messenger::send, job.cancellation(), job.progress());
      return contents;
    } finally {
      dispatcher.pinning().release(pin, nodes);
    }
  }

  private static WeftException invalid(String problem) {
    return new WeftException(ErrorCode.BAD_ARGUMENTS, problem);
  }
}
