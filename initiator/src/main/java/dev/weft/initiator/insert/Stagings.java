package dev.weft.initiator.insert;

import com.google.common.collect.Maps;
import dev.weft.block.Block;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableText;
import dev.weft.catalog.commit.CommitLog;
import dev.weft.ckbridge.input.Cancellation;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.Request;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What one node sends of a transaction: a {@link Staging} for each table that it writes. For one
 * thread, but for {@link #nodeLost}.
 */
public final class Stagings implements AutoCloseable {
  /** Far more than is wise, and few enough that a wrong partition key is refused quickly. */
  static final long MOST_PARTITIONS = 10_000;

  private final String transaction;
  private final Transactions node;
  private final Cancellation cancellation;
  private final Supplier<Catalog> placement;
  private final OptionalLong mostPartitions;
  private final Map<Long, Staging> byTable = new ConcurrentHashMap<>();
  private final Set<NodeAddress> asked = ConcurrentHashMap.newKeySet();

  /**
   * @param placement opens the transaction, and gives the catalog that holds while it is open
   * @param mostPartitions the session's {@code max_partitions_per_insert_block}, if it has one
   */
  Stagings(
      String transaction,
      Transactions node,
      Cancellation cancellation,
      Supplier<Catalog> placement,
      OptionalLong mostPartitions) {
    this.transaction = transaction;
    this.node = node;
    this.cancellation = cancellation;
    this.placement = placement;
    this.mostPartitions = mostPartitions;
  }

  public Staging of(Table table) {
    return byTable.computeIfAbsent(
        table.id(),
        _ ->
            new Staging(
                CommitLog.insertId(transaction, table.id()),
                table,
                node,
                cancellation,
                placement,
                mostPartitions));
  }

  /**
   * What takes blocks of a table's {@link InsertContext#stored} columns, for all of its layouts.
   */
  public Consumer<Block> router(Table table) {
    if (table.engine().equals(TableText.NULL_ENGINE)) {
      return _ -> {};
    }
    Consumer<Block> successor =
        table.copiedBuckets() == 0 ? _ -> {} : router(table.successor().orElseThrow());
    return new BucketRouter(table, of(table), successor)::route;
  }

  /**
   * For a sender that does not commit: waits until the nodes have taken all rows, and gives how
   * many each has of each table.
   */
  public Map<Long, Map<String, Long>> drain() {
    return Map.copyOf(Maps.transformValues(byTable, staging -> staging.drain(false)));
  }

  Optional<Staging> find(Table table) {
    return Optional.ofNullable(byTable.get(table.id()));
  }

  /**
   * Sends a request to a node, which takes no part in the commit for that. The transaction fails if
   * the node is lost.
   */
  <R extends Reply> CompletableFuture<R> ask(String name, Request<R> request) {
    NodeAddress address = Staging.address(node.cluster(), name);
    asked.add(address);
    return node.messenger().send(address, request);
  }

  Collection<Staging> all() {
    return byTable.values();
  }

  void nodeLost(NodeAddress lost) {
    byTable.values().forEach(staging -> staging.nodeLost(lost));
    if (asked.contains(lost)) {
      cancellation.cancel(Staging.down(lost.name()));
    }
  }

  @Override
  public void close() {
    node.forget(this);
  }
}
