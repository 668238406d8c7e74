package dev.weft.initiator.watch;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.DroppedTable;
import dev.weft.catalog.Move;
import dev.weft.catalog.Table;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Scope;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.PingRequest;
import dev.weft.plan.message.QueryProfile;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.Request;
import dev.weft.plan.message.WatchReply;
import dev.weft.plan.message.WatchRequest;
import dev.weft.plan.trust.Login;
import dev.weft.shuffle.Messenger;
import io.netty.util.NetUtil;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers the whole cluster's state from its nodes. Its methods block. */
public final class Overview {
  /** Longer than a node waits for the tasks of a running query. */
  private static final Duration PATIENCE = Duration.ofSeconds(4);

  /**
   * @param silent the nodes that hold a lease and did not answer
   */
  public record Gathered<T>(List<T> items, List<String> silent) {
    /** Refuses a list that lacks some node's part. */
    public List<T> whole() {
      if (!silent.isEmpty()) {
        throw new WeftException(
            ErrorCode.NETWORK_ERROR, "No answer from " + String.join(", ", silent));
      }
      return items;
    }
  }

  public enum State {
    UP,
    /** The master that carries out DDL. */
    LEADER,
    DRAINING,
    /** It holds its lease, and does not answer. */
    SILENT,
    DOWN
  }

  /**
   * A master, or a node. Only a node that answers has clients and a load.
   *
   * @param address empty if it is down
   */
  public record Member(
      String name,
      boolean master,
      String address,
      State state,
      int buckets,
      WatchReply.@Nullable Clients clients,
      WatchReply.@Nullable Load load) {}

  /**
   * One copy of a bucket. Its size is null if its node does not answer.
   *
   * @param movingTo the node that it is on its way to, or empty
   * @param problem why its table fails on its node, or empty
   */
  public record Bucket(
      String database,
      String table,
      int bucket,
      String node,
      String movingTo,
      String problem,
      WatchReply.@Nullable Size size) {}

  /** A search may read a whole history. */
  private static final Duration SEARCH_PATIENCE = Duration.ofSeconds(15);

  private static final WatchReply.Size EMPTY = new WatchReply.Size(0, 0, 0);

  private final Messenger messenger;
  private final ZooKeeperCluster cluster;

  /** A master that is down has no trace in ZooKeeper. */
  private final Set<String> seenMasters = new ConcurrentSkipListSet<>();

  public Overview(Messenger messenger, ZooKeeperCluster cluster) {
    this.messenger = messenger;
    this.cluster = cluster;
    cluster.onMasterLost(master -> seenMasters.add(master.name()));
  }

  /** The newest first. */
  public Gathered<QueryProfile> queries(WatchRequest.Queries request) {
    List<NodeAddress> nodes = nodes();
    Map<String, WatchReply.Queries> replies = ask(nodes, request).get();
    return new Gathered<>(
        replies.values().stream()
            .flatMap(reply -> reply.queries().stream())
            .sorted(Comparator.comparingLong(QueryProfile::startMillis).reversed())
            .toList(),
        nodes.stream().map(NodeAddress::name).filter(name -> !replies.containsKey(name)).toList());
  }

  /**
   * A page of a search.
   *
   * @param running those that match, on the first page only
   * @param next where the next page starts; null if this is the last
   */
  public record Found(
      List<QueryProfile> running,
      List<QueryProfile> ended,
      long matches,
      WatchRequest.@Nullable Place next,
      List<String> silent) {}

  public Found search(WatchRequest.Search request) {
    List<NodeAddress> nodes = nodes();
    Map<String, WatchReply.Found> replies = ask(nodes, request, SEARCH_PATIENCE).get();
    StatementOrder order = new StatementOrder(request);
    List<QueryProfile> ended =
        replies.values().stream()
            .flatMap(reply -> reply.ended().stream())
            .sorted(order)
            .limit(request.most())
            .toList();
    return new Found(
        replies.values().stream().flatMap(reply -> reply.running().stream()).sorted(order).toList(),
        ended,
        replies.values().stream().mapToLong(WatchReply.Found::matches).sum(),
        ended.size() < request.most() ? null : order.place(ended.getLast()),
        Stream.concat(
                nodes.stream().map(NodeAddress::name), cluster.catalog().nodes().keySet().stream())
            .distinct()
            .filter(name -> !replies.containsKey(name))
            .sorted()
            .toList());
  }

  boolean seesAllClients(String user) {
    return cluster.catalog().seesAllClients(user);
  }

  /** The newest of that id. One of this node's own clients troubles no other node. */
  public Optional<QueryProfile> query(String user, String id) {
    WatchRequest.Queries request = new WatchRequest.Queries(user, id, true);
    return ask(List.of(messenger.address()), request).get().values().stream()
        .flatMap(reply -> reply.queries().stream())
        .max(Comparator.comparingLong(QueryProfile::startMillis))
        .or(() -> queries(request).items().stream().findFirst());
  }

  /** The masters, and then the nodes. */
  public List<Member> members() {
    Catalog catalog = cluster.catalog();
    List<NodeAddress> live = nodes();
    var askedClients = ask(live, new WatchRequest.Clients());
    List<NodeAddress> masters = cluster.liveMasters();
    var pinged = ask(masters, new PingRequest());
    Map<String, WatchReply.Load> loads = ask(live, new WatchRequest.Load()).get();
    Map<String, WatchReply.Clients> clients = askedClients.get();
    List<Member> members = masters(masters, pinged.get().keySet());
    Map<String, String> addresses = new TreeMap<>();
    catalog.nodes().keySet().forEach(name -> addresses.put(name, ""));
    live.forEach(node -> addresses.put(node.name(), address(node)));
    List<Table> tables = catalog.tables();
    addresses.forEach(
        (name, address) -> {
          State answering = catalog.layout().draining().contains(name) ? State.DRAINING : State.UP;
          State absent = address.isEmpty() ? State.DOWN : State.SILENT;
          members.add(
              new Member(
                  name,
                  false,
                  address,
                  loads.containsKey(name) ? answering : absent,
                  tables.stream().mapToInt(table -> catalog.bucketsOn(name, table).size()).sum(),
                  clients.get(name),
                  loads.get(name)));
        });
    return members;
  }

  /**
   * A lease outlasts its master, and for good if ZooKeeper ran inside it. So only an answer shows
   * that one is up.
   */
  private List<Member> masters(List<NodeAddress> leased, Set<String> answering) {
    Map<String, Member> members = new TreeMap<>();
    seenMasters.forEach(
        name -> members.put(name, new Member(name, true, "", State.DOWN, 0, null, null)));
    for (NodeAddress master : leased) {
      State up = cluster.leader().equals(Optional.of(master)) ? State.LEADER : State.UP;
      State absent = cluster.isConnected() ? State.SILENT : State.DOWN;
      members.put(
          master.name(),
          new Member(
              master.name(),
              true,
              address(master),
              answering.contains(master.name()) ? up : absent,
              0,
              null,
              null));
    }
    return new ArrayList<>(members.values());
  }

  /** Of the nodes that are down or silent. They name only tables that the user may read. */
  public List<NodeOutage> outages(List<Member> members, Login login) {
    List<String> lost =
        members.stream()
            .filter(member -> !member.master() && member.load() == null)
            .map(Member::name)
            .toList();
    Catalog catalog = cluster.catalog();
    return lost.stream()
        .map(
            node ->
                NodeOutage.of(
                    node,
                    catalog.kind().keepsAccounts() ? catalog.readableBy(login) : catalog,
                    name -> !lost.contains(name)))
        .toList();
  }

  /** Of the tables that the user may read. */
  public List<Bucket> buckets(Login login) {
    if (cluster.catalog().tables().stream().noneMatch(Table::hasBuckets)) {
      return List.of();
    }
    Catalog catalog = cluster.catalog().readableBy(login);
    Map<String, WatchReply.Buckets> replies = ask(nodes(), new WatchRequest.Buckets()).get();
    List<Bucket> buckets = new ArrayList<>();
    for (Table table : catalog.tables()) {
      for (String node : catalog.holders(table)) {
        WatchReply.Buckets reply = replies.get(node);
        for (int bucket : catalog.bucketsOn(node, table)) {
          buckets.add(
              new Bucket(
                  table.database(),
                  table.name(),
                  bucket,
                  node,
                  catalog.layout().moves().stream()
                      .filter(
                          move ->
                              !move.isJoining() && move.concerns(table) && move.bucket() == bucket)
                      .map(Move::to)
                      .findAny()
                      .orElse(""),
                  reply == null ? "" : reply.problems().getOrDefault(table.id(), ""),
                  reply == null
                      ? null
                      : reply.sizes().getOrDefault(BucketTables.name(table.id(), bucket), EMPTY)));
        }
      }
    }
    buckets.sort(
        Comparator.comparing(Bucket::database)
            .thenComparing(Bucket::table)
            .thenComparingInt(Bucket::bucket));
    return buckets;
  }

  /** The dropped tables that the user could read. */
  public List<DroppedTable> trash(Login login) {
    Catalog catalog = cluster.catalog();
    return catalog.trash().stream()
        .filter(
            dropped ->
                catalog
                    .accounts()
                    .rights(login)
                    .has(
                        Privilege.SELECT,
                        new Scope(dropped.table().database(), dropped.table().name())))
        .toList();
  }

  private List<NodeAddress> nodes() {
    return Stream.concat(Stream.of(messenger.address()), cluster.liveNodes().stream())
        .distinct()
        .toList();
  }

  private static String address(NodeAddress process) {
    return NetUtil.toSocketAddressString(process.host(), process.port());
  }

  /** Asks at once. The result waits, and gives the answers that came, by their nodes' names. */
  private <R extends Reply> Supplier<Map<String, R>> ask(
      List<NodeAddress> nodes, Request<R> request) {
    return ask(nodes, request, PATIENCE);
  }

  private <R extends Reply> Supplier<Map<String, R>> ask(
      List<NodeAddress> nodes, Request<R> request, Duration patience) {
    List<CompletableFuture<R>> replies = messenger.sendAll(nodes, request);
    return () -> {
      Messenger.awaitBriefly(replies, patience);
      Map<String, R> answers = new HashMap<>();
      for (int index = 0; index < nodes.size(); index++) {
        if (replies.get(index).state() == Future.State.SUCCESS) {
          answers.put(nodes.get(index).name(), replies.get(index).resultNow());
        }
      }
      return answers;
    };
  }
}
