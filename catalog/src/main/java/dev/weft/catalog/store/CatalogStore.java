package dev.weft.catalog.store;

import com.google.common.collect.Sets;
import dev.weft.block.collation.Collation;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.catalog.View;
import dev.weft.plan.outside.SourceCipher;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.apache.curator.framework.api.transaction.TransactionOp;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.Stat;

/**
 * The catalog's versions in ZooKeeper.
 *
 * <pre>
 * /catalog                  the head; ZooKeeper's version of its data is the catalog's version
 * /catalog/VERSION-INDEX    one entry, written by that version and never changed
 * /tables/ID                there while the table is; see {@link TableLocks}
 * </pre>
 *
 * <p>A change is one transaction that sets the head, if it has not moved, and creates and deletes
 * entries. Listing the head's children gives its version in the same answer, so a reader sees a
 * whole version, and fetches only the entries that are new to it.
 *
 * <p>Outside sources are stored as a {@link SourceCipher} seals them.
 */
public final class CatalogStore {
  public static final int FORMAT = 2;

  /**
   * Keeps a listing of the entries, and a transaction that deletes them all, within ZooKeeper's 1
   * MB packet.
   */
  static final int MOST_ENTRIES = 10_000;

  /** Keeps the entries that one change writes within ZooKeeper's 1 MB packet. */
  static final int MOST_BYTES = 900_000;

  static final String HEAD = "/catalog";

  /**
   * The data of the head znode. {@code change} is a unique id, by which a writer that lost the
   * reply to its commit sees that it succeeded.
   */
  record Head(int format, String cluster, String change) {}

  private record Snapshot(Catalog catalog, Head head, Map<String, CatalogEntry> entries) {}

  private final CuratorFramework curator;
  private final SourceCipher seal;
  private final Object writing = new Object();
  private volatile Snapshot snapshot;

  /** Opens the store, creating it if this is a new cluster. */
  CatalogStore(CuratorFramework curator, SourceCipher seal) {
    this.curator = curator;
    this.seal = seal;
    this.snapshot =
        ZooKeeperCalls.call(
            () -> {
              createIfAbsent();
              curator.create().idempotent().forPath(Tombstones.ROOT, new byte[0]);
              upgrade();
              return read(Map.of());
            });
  }

  /** The cluster's unique id. */
  public String clusterId() {
    return snapshot.head().cluster();
  }

  /** The newest version that this process has read. */
  public Catalog current() {
    return snapshot.catalog();
  }

  /**
   * Reads the newest version from ZooKeeper, so that it has every change that has been acknowledged
   * to anyone.
   */
  public Catalog latest() {
    return ZooKeeperCalls.call(() -> refresh().catalog());
  }

  /**
   * Commits a change, and returns the catalog with it. An edit that changes nothing makes no
   * version. If another process commits first, the edit runs again on that version.
   */
  public Catalog update(Consumer<CatalogDraft> edit) {
    synchronized (writing) {
      return ZooKeeperCalls.call(
          () -> {
            while (true) {
              Snapshot base = refresh();
              CatalogDraft draft = new CatalogDraft(base.catalog());
              edit.accept(draft);
              if (commit(base, draft)) {
                return refresh().catalog();
              }
            }
          });
    }
  }

  /**
   * A fencing check for a transaction: it fails with BadVersion unless this catalog is still the
   * newest version.
   */
  public static CuratorOp unchanged(CuratorFramework curator, Catalog catalog) throws Exception {
    return curator
        .transactionOp()
        .check()
        .withVersion(Math.toIntExact(catalog.version()))
        .forPath(HEAD);
  }

  private void createIfAbsent() throws Exception {
    TransactionOp operation = curator.transactionOp();
    Head head = new Head(FORMAT, UUID.randomUUID().toString(), "");
    CatalogEntry first =
        new CatalogEntry.OfDatabase(Catalog.DEFAULT_DATABASE, null, Collation.SERVER);
    try {
      curator
          .transaction()
          .forOperations(
              operation.create().forPath(HEAD, StoredJson.write(head)),
              operation.create().forPath(HEAD + "/0-0", StoredJson.write(first)),
              operation.create().forPath(TableLocks.TABLES),
              operation.create().forPath(TableLocks.LOCKS));
    } catch (KeeperException.NodeExistsException _) {
      // The catalog already exists.
    }
  }

  /**
   * Upgrades a catalog of format 1 by encrypting its outside sources, and by renaming the dialect
   * of its views. Every step is idempotent, and the head is written last, so any process may finish
   * what another began.
   */
  private void upgrade() throws Exception {
    Stat stat = new Stat();
    Head head = head(curator.getData().storingStatIn(stat).forPath(HEAD));
    if (head.format() == FORMAT) {
      return;
    }
    try {
      for (String name : curator.getChildren().forPath(HEAD)) {
        String path = HEAD + "/" + name;
        CatalogEntry stored = StoredJson.read(curator.getData().forPath(path), CatalogEntry.class);
        CatalogEntry upgraded =
            stored instanceof CatalogEntry.OfView(String database, View view) && !view.adopted()
                ? new CatalogEntry.OfView(
                    database,
                    new View(
                        view.name(),
                        view.columns(),
                        view.sql(),
                        View.dialectOfFormat1(view.dialect()),
                        view.database()))
                : stored.mapSource(seal::seal);
        if (!upgraded.equals(stored)) {
          curator.setData().forPath(path, StoredJson.write(upgraded));
        }
      }
      curator
          .setData()
          .withVersion(stat.getVersion())
          .forPath(
              HEAD,
              StoredJson.write(new Head(FORMAT, head.cluster(), UUID.randomUUID().toString())));
    } catch (KeeperException.BadVersionException | KeeperException.NoNodeException _) {
      // Another process has moved the head.
      upgrade();
    }
  }

  private Snapshot refresh() throws Exception {
    long seen = snapshot.catalog().version();
    // A session's requests are answered in order, so the read waits for the sync.
    curator.sync().inBackground().forPath(HEAD);
    Stat stat = curator.checkExists().forPath(HEAD);
    if (stat == null) {
      throw new KeeperException.NoNodeException(HEAD);
    }
    if (stat.getVersion() < seen) {
      throw FolderLog.older();
    }
    if (stat.getVersion() > snapshot.catalog().version()) {
      synchronized (this) {
        if (stat.getVersion() > snapshot.catalog().version()) {
          snapshot = read(snapshot.entries());
        }
      }
    }
    return snapshot;
  }

  private Snapshot read(Map<String, CatalogEntry> known) throws Exception {
    Map<String, CatalogEntry> fetched = new HashMap<>(known);
    while (true) {
      Stat headStat = new Stat();
      Head head = head(curator.getData().storingStatIn(headStat).forPath(HEAD));
      Stat listStat = new Stat();
      List<String> names = curator.getChildren().storingStatIn(listStat).forPath(HEAD);
      if (listStat.getVersion() == headStat.getVersion() && fetch(names, fetched)) {
        fetched.keySet().retainAll(Set.copyOf(names));
        return new Snapshot(
            CatalogEntry.join(headStat.getVersion(), fetched.values()), head, fetched);
      }
    }
  }

  /**
   * Fetches the entries that are not yet in the map. Returns false if a later version has deleted
   * one of them.
   */
  private boolean fetch(List<String> names, Map<String, CatalogEntry> fetched) throws Exception {
    try {
      for (String name : names) {
        if (!fetched.containsKey(name)) {
          fetched.put(
              name,
              StoredJson.read(curator.getData().forPath(HEAD + "/" + name), CatalogEntry.class)
                  .mapSource(seal::open));
        }
      }
      return true;
    } catch (KeeperException.NoNodeException _) {
      return false;
    }
  }

  private static Head head(byte[] json) throws IOException {
    int format = StoredJson.format(json);
    if (format > FORMAT) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "The catalog is stored in format %d, and this release of Weft reads format %d; run the newer release"
              .formatted(format, FORMAT));
    }
    return StoredJson.read(json, Head.class);
  }

  /** Commits a draft, or returns false if another writer committed first. */
  private boolean commit(Snapshot base, CatalogDraft draft) throws Exception {
    List<CuratorOp> changes = changes(base, draft);
    if (changes.isEmpty()) {
      return true;
    }
    Head head = new Head(FORMAT, base.head().cluster(), UUID.randomUUID().toString());
    changes.addFirst(
        curator
            .transactionOp()
            .setData()
            .withVersion(Math.toIntExact(base.catalog().version()))
            .forPath(HEAD, StoredJson.write(head)));
    try {
      curator.transaction().forOperations(changes);
      return true;
    } catch (KeeperException.BadVersionException _) {
      // Curator sends a transaction again when its answer is lost.
      return refresh().head().equals(head);
    } catch (KeeperException.NoNodeException lost) {
      throw new WeftException(
          ErrorCode.ABORTED,
          "The change was aborted, because a node restarted or was lost. Nothing was changed",
          lost);
    }
  }

  private List<CuratorOp> changes(Snapshot base, CatalogDraft draft) throws Exception {
    Set<CatalogEntry> before = Set.copyOf(base.entries().values());
    Set<CatalogEntry> after = draft.finish();
    if (after.size() > MOST_ENTRIES) {
      throw new WeftException(
          ErrorCode.LIMIT_EXCEEDED,
          "The catalog holds at most "
              + MOST_ENTRIES
              + " databases, tables, views, users and nodes");
    }
    TransactionOp operation = curator.transactionOp();
    List<CuratorOp> changes = new ArrayList<>();
    long bytes = 0;
    for (CatalogEntry added : Sets.difference(after, before)) {
      byte[] json = StoredJson.write(added.mapSource(seal::seal));
      bytes += json.length;
      String name = (base.catalog().version() + 1) + "-" + changes.size();
      changes.add(operation.create().forPath(HEAD + "/" + name, json));
    }
    if (bytes > MOST_BYTES) {
      throw new WeftException(
          ErrorCode.LIMIT_EXCEEDED,
          "The definition takes %d bytes in the catalog, and the limit is %d"
              .formatted(bytes, MOST_BYTES));
    }
    for (Map.Entry<String, CatalogEntry> stored : base.entries().entrySet()) {
      if (!after.contains(stored.getValue())) {
        changes.add(operation.delete().forPath(HEAD + "/" + stored.getKey()));
      }
    }
    changes.addAll(Tombstones.between(curator, base.catalog(), draft.catalog()));
    for (long id : Sets.difference(tableIds(after), tableIds(before))) {
      changes.add(operation.create().forPath(TableLocks.tablePath(id)));
    }
    for (long id : Sets.difference(tableIds(before), tableIds(after))) {
      changes.add(operation.delete().forPath(TableLocks.tablePath(id)));
    }
    changes.addAll(draft.operations());
    return changes;
  }

  private static Set<Long> tableIds(Set<CatalogEntry> entries) {
    Set<Long> ids = new HashSet<>();
    for (CatalogEntry entry : entries) {
      if (entry instanceof CatalogEntry.OfTable(Table table)) {
        ids.add(table.id());
        table.redistribution().ifPresent(next -> ids.add(next.successorId()));
      }
    }
    ids.removeAll(CatalogEntry.trashed(entries));
    return ids;
  }
}
