package dev.weft.master.balance;

import com.google.common.collect.Maps;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Move;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.catalog.store.CatalogDraft;
import dev.weft.catalog.store.FolderLog;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.master.ddl.CatalogChanges;
import dev.weft.plan.message.MoveReply;
import dev.weft.plan.message.MoveRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryReply;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Carries out some moves, in two catalog versions. The first lists them, which holds back DDL and
 * new writes to the tables concerned, but no query. Once their running writes have ended, the new
 * owners make their buckets. The second version gives those to them. Until then nothing has changed
 * hands, so a transfer that is cut short is given up by emptying the list.
 */
final class Transfer {
  /** Copying ahead stops when a round finds less than this, or after so many rounds. */
  private static final long LITTLE_BYTES = 16 << 20;

  private static final int MOST_ROUNDS = 4;

  private final CatalogChanges changes;
  private final ZooKeeperCluster cluster;
  private final CommitLog commits;
  private final Catalog planned;
  private final List<Move> moves;
  private final Set<String> lost;
  private final Map<String, NodeAddress> live;

  /**
   * @param lost nodes that have no lease, and that leave the cluster with their buckets
   */
  Transfer(
      CatalogChanges changes,
      CommitLog commits,
      Catalog planned,
      List<Move> moves,
      Set<String> lost) {
    this.changes = changes;
    this.cluster = changes.cluster();
    this.commits = commits;
    this.planned = planned;
    this.moves = moves;
    this.lost = lost;
    live = Maps.uniqueIndex(cluster.liveNodes(), NodeAddress::name);
  }

  /**
   * @param patience how long a table's new writes may wait for its running ones
   */
  void run(Duration patience) {
    try (WriteDrain drain = new WriteDrain(commits, cluster, moves)) {
      if (lost.isEmpty()) {
        if (planned.storage().sendsParts()) {
          copyAhead();
        }
        // What the long writes added is copied while the other tables still take inserts.
        if (drain.awaitLongWrites(patience) && planned.storage().sendsParts()) {
          copyAhead();
        }
      }
      Catalog begun = changes.update(this::begin);
      if (lost.isEmpty()) {
        drain.awaitAll();
      } else {
        fence();
      }
      handOver(begun);
    }
  }

  private void handOver(Catalog begun) {
    List<NodeAddress> givers =
        moves.stream()
            .map(Move::from)
            .distinct()
            .filter(node -> !lost.contains(node))
            .map(this::address)
            .toList();
    long time =
        changes.ask(givers, _ -> new MoveRequest.Yield(begun.version())).stream()
            .mapToLong(QueryReply.Time::time)
            .max()
            .orElse(0);
    List<NodeAddress> takers = takers();
    List<MoveReply.Adopted> adopted =
        changes.ask(
            takers, taker -> new MoveRequest.Adopt(begun.version(), time, sources(begun, taker)));
    changes.update(
        draft -> {
          // The draft is the next version.
          if (draft.catalog().version() != begun.version() + 1) {
            throw overtaken();
          }
          for (Move move : moves) {
            if (move.isJoining()) {
              draft.addNode(move.to(), adopted.get(takers.indexOf(address(move.to()))).storageId());
            } else {
              draft.complete(move);
            }
          }
          lost.forEach(node -> remove(draft, begun, node));
          draft.put(draft.catalog().layout().withMoves(List.of()));
        });
  }

  /** On local disks its rows go with it. No insert has committed since the fence. */
  private void remove(CatalogDraft draft, Catalog before, String node) {
    before
        .storage()
        .folder(before, node)
        .ifPresent(
            folder -> {
              FolderLog folders = new FolderLog(cluster.curator());
              draft.lose(folders.onlyOn(before, node), node);
              folders.markRemoved(folder);
            });
    draft.removeNode(node);
  }

  private void copyAhead() {
    for (int round = 0; round < MOST_ROUNDS; round++) {
      Catalog catalog = cluster.catalog();
      if (changes.ask(takers(), taker -> new MoveRequest.Fetch(sources(catalog, taker))).stream()
          .allMatch(fetched -> fetched.bytes() < LITTLE_BYTES)) {
        return;
      }
    }
  }

  private void begin(CatalogDraft draft) {
    Catalog catalog = draft.catalog();
    if (!catalog.placements().equals(planned.placements())
        || !catalog.nodes().equals(planned.nodes())
        || !catalog.layout().equals(planned.layout())) {
      throw overtaken();
    }
    draft.put(catalog.layout().withMoves(moves));
  }

  /** A node that takes its lease again from now on finds the moves in the catalog. */
  private void fence() {
    if (lost.stream().anyMatch(cluster::hasLease)) {
      throw overtaken();
    }
    commits.openInserts().forEach(commits::settle);
  }

  private List<NodeAddress> takers() {
    return moves.stream().map(Move::to).distinct().map(this::address).toList();
  }

  private List<MoveRequest.Source> sources(Catalog catalog, NodeAddress taker) {
    return moves.stream()
        .filter(move -> move.to().equals(taker.name()))
        .flatMap(
            move ->
                catalog.storedTables().stream()
                    .filter(move::concerns)
                    .map(
                        table ->
                            new MoveRequest.Source(
                                table.id(),
                                move.bucket(),
                                move.from(),
                                lost.contains(move.from()) ? null : live.get(move.from()))))
        .toList();
  }

  private NodeAddress address(String node) {
    return Optional.ofNullable(live.get(node)).orElseThrow(Transfer::overtaken);
  }

  private static WeftException overtaken() {
    return new WeftException(ErrorCode.ABORTED, "The cluster changed meanwhile");
  }
}
