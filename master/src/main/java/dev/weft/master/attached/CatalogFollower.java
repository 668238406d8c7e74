package dev.weft.master.attached;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.ServerZone;
import dev.weft.catalog.AttachedCluster;
import dev.weft.catalog.AttachedStorage;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Server;
import dev.weft.catalog.Table;
import dev.weft.catalog.View;
import dev.weft.catalog.store.CatalogDraft;
import dev.weft.catalog.store.CatalogStore;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.ckbridge.attached.Topology;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the catalog in step with the servers, whoever changes them. */
final class CatalogFollower {
  private static final Logger LOG = LoggerFactory.getLogger(CatalogFollower.class);

  /** Of the definitions in one version, well within what ZooKeeper takes. */
  private static final int BATCH_CHARACTERS = 100_000;

  private final CatalogStore store;
  private final Servers servers;
  private final Attachment attachment;
  private final ExpressionChecker confinement;
  private final Map<Server, ServerWatch> watches = new HashMap<>();
  private Map<Server, ServerInventory> seen = Map.of();

  CatalogFollower(
      CatalogStore store, Servers servers, Attachment attachment, ExpressionChecker confinement) {
    this.store = store;
    this.servers = servers;
    this.attachment = attachment;
    this.confinement = confinement;
  }

  /**
   * Reads the cluster's definition through the configured URL, or else through any server that is
   * known.
   */
  synchronized void attach() {
    Catalog catalog = store.latest();
    AttachedCluster known = catalog.attached();
    if (known == null ? !catalog.nodes().isEmpty() : !known.name().equals(attachment.cluster())) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The catalog belongs to "
              + (known == null ? "embedded nodes" : "the cluster " + known.name())
              + "; use another folder");
    }
    List<Server> current = servers(known);
    store.update(
        draft -> {
          AttachedCluster before = draft.catalog().attached();
          draft.attach(
              new AttachedCluster(
                  attachment.cluster(),
                  current,
                  before == null ? List.of() : before.missed(),
                  ServerZone.name()));
        });
  }

  private List<Server> servers(@Nullable AttachedCluster known) {
    try {
      return servers(attachment.url().toString(), known);
    } catch (WeftException failure) {
      if (known == null || failure.code() != ErrorCode.NETWORK_ERROR) {
        throw failure;
      }
      return servers.onAny(server -> servers(server.url(), known));
    }
  }

  /** A server that answered the last look is not asked for its port again. */
  private List<Server> servers(String url, @Nullable AttachedCluster known) {
    Topology topology = new Topology(servers.engine(url), servers.access(), URI.create(url));
    List<Server> listed = topology.list(attachment.cluster());
    return listed.stream()
        .map(
            server -> {
              Optional<Server> before =
                  known == null ? Optional.empty() : known.server(server.name());
              return before
                  .filter(seen::containsKey)
                  .map(same -> server.at(same.url()))
                  .orElseGet(() -> topology.locate(server, listed, attachment.urls(), before));
            })
        .toList();
  }

  /** Looks at every server now, and commits whatever has changed. */
  synchronized void follow() {
    follow(true);
  }

  /** The same, but a server with many tables is not asked each time. */
  synchronized void poll() {
    follow(false);
  }

  private void follow(boolean urgent) {
    Map<Server, ServerInventory> now = look(urgent);
    if (now.equals(seen)) {
      return;
    }
    List<Server> before = servers.cluster().servers();
    attach();
    if (!before.equals(servers.cluster().servers())) {
      now = look(urgent);
    }
    if (now.isEmpty()) {
      throw new WeftException(
          ErrorCode.NETWORK_ERROR, "No server of the cluster " + attachment.cluster() + " answers");
    }
    adopt(new Adopter(servers.cluster(), now, confinement));
    seen = now;
  }

  /** Has the next look commit all that it finds, since another master has been writing. */
  synchronized void forget() {
    seen = Map.of();
  }

  /** Asks again for the ports of the servers that do not answer, in case they were guessed. */
  synchronized void seekAbsent() {
    if (seen.size() < servers.cluster().servers().size()) {
      attach();
    }
  }

  /** As of the last look. */
  synchronized ClusterInventory inventory() {
    return new ClusterInventory(seen);
  }

  private Map<Server, ServerInventory> look(boolean urgent) {
    Map<Server, ServerInventory> now = new LinkedHashMap<>();
    AttachedCluster cluster = servers.cluster();
    watches.keySet().retainAll(cluster.servers());
    for (Server server : cluster.servers()) {
      try {
        if (!cluster.lags(server)) {
          now.put(
              server,
              watches.computeIfAbsent(server, _ -> new ServerWatch(servers, server)).look(urgent));
        }
      } catch (WeftException failure) {
        if (failure.code() != ErrorCode.NETWORK_ERROR) {
          throw failure;
        }
        watches.remove(server);
        if (seen.containsKey(server)) {
          servers.suspect(server);
          LOG.warn("{} does not answer: {}", server.name(), failure.getMessage());
        }
      }
    }
    return now;
  }

  private void adopt(Adopter adopter) {
    Catalog catalog = store.update(draft -> dropVanished(draft, adopter));
    List<Consumer<CatalogDraft>> batch = new ArrayList<>();
    int characters = 0;
    for (ObjectName name : adopter.names()) {
      Database database = catalog.database(name.database());
      Optional<View> view = adopter.view(name);
      Table old = database.tables().get(name.name());
      if (view.isPresent() && !view.get().equals(database.views().get(name.name()))) {
        batch.add(draft -> draft.put(name.database(), view.get()));
        characters += view.get().toString().length();
      } else if (view.isEmpty()
          && (old == null || !unchecked(old).equals(adopter.table(name, old.id())))) {
        Table table = adopter.table(name, 0);
        report(table);
        batch.add(draft -> draft.put(adopter.table(name, draft.newAdoptedId())));
        characters += table.toString().length();
      }
      if (characters > BATCH_CHARACTERS) {
        store.update(draft -> batch.forEach(edit -> edit.accept(draft)));
        batch.clear();
        characters = 0;
      }
    }
    store.update(draft -> batch.forEach(edit -> edit.accept(draft)));
  }

  static Table unchecked(Table table) {
    return table.laidOut(table.distribution(), AttachedStorage.of(table).checked(Map.of()));
  }

  private static void report(Table table) {
    String problem = AttachedStorage.of(table).problem();
    if (!problem.isEmpty() && !problem.startsWith(AttachedStorage.PART_OF)) {
      LOG.warn("The table {} {}", table.shownName(), problem);
    }
  }

  private static void dropVanished(CatalogDraft draft, Adopter adopter) {
    Set<String> databases = adopter.databases();
    for (Database database : draft.catalog().databases().values()) {
      if (!databases.contains(database.name())) {
        draft.removeDatabase(database);
      }
      for (String name : database.names()) {
        View view = database.views().get(name);
        if ((view == null || view.adopted())
            && !adopter.names().contains(new ObjectName(database.name(), name))) {
          draft.remove(database.name(), name);
        }
      }
    }
    databases.forEach(draft::addDatabase);
  }
}
