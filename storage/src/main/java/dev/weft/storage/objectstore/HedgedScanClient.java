package dev.weft.storage.objectstore;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.codec.NativeReader;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.ClusterView;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineErrors;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.StoreRequest;
import dev.weft.shuffle.Messenger;
import dev.weft.storage.snapshot.Snapshot;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Has another node read this one's buckets from the store. That one is given the very parts that
 * the query sees here, so it cannot miss an insert.
 */
public record HedgedScanClient(Messenger messenger, Engine engine, ClusterView cluster) {
  public record Call(EngineCall call, String sql) {}

  /**
   * Starts the statement there. It blocks.
   *
   * @param buckets those that it reads, by table id
   * @param statement completes it, given how a table's buckets are named there
   * @param unwanted ends it
   */
  public BlockStream open(
      Snapshot snapshot,
      Map<Long, List<Integer>> buckets,
      Function<BiFunction<Long, List<Integer>, String>, Call> statement,
      CompletableFuture<?> unwanted) {
    List<NodeAddress> nodes = cluster.liveNodes();
    NodeAddress other = nodes.get((nodes.indexOf(messenger.address()) + 1) % nodes.size());
    String id = UUID.randomUUID().toString().replace("-", "");
    String prefix = HedgedScanServer.prefix(id);
    List<StoreRequest.LentBucket> lent = new ArrayList<>();
    buckets.forEach(
        (tableId, numbers) -> {
          String definition =
              cluster.catalog().table(tableId).orElseThrow(EngineErrors::cancelled).definition();
          for (int bucket : numbers) {
            Manifest parts =
                snapshot.opening(
                    List.of(tableId),
                    () -> Manifest.of(engine, snapshot.source(tableId, List.of(bucket)), 0));
            lent.add(
                new StoreRequest.LentBucket(
                    prefix + BucketTables.name(tableId, bucket), definition, parts.encode()));
          }
        });
    Call call =
        statement.apply(
            (tableId, numbers) ->
                BucketTables.over(BucketTables.STAGING, prefix, tableId, numbers));
    List<StoreRequest.KeySet> keySets =
        call.call().tables().stream()
            .map(
                table ->
                    new StoreRequest.KeySet(
                        table.name(),
                        table.fields(),
                        table.blocks().stream()
                            .map(block -> NativeWriter.toBytes(table.fields(), block))
                            .toList()))
            .toList();
    Rows rows = new Rows(messenger, other, id);
    CompletableFuture<Reply.Done> begun =
        messenger.send(
            other,
            new StoreRequest.Lend(
                id,
                messenger.address(),
                call.call().login(),
                call.sql(),
                call.call().settings(),
                lent,
                keySets));
    var _ = begun.runAfterBoth(unwanted, rows::close);
    await(begun);
    return rows;
  }

  private static <R> R await(CompletableFuture<R> reply) {
    try {
      return reply.join();
    } catch (CompletionException failure) {
      throw WeftException.from(failure);
    }
  }

  private static final class Rows implements BlockStream {
    private final Messenger messenger;
    private final NodeAddress node;
    private final String id;
    private List<Field> fields = List.of();

    Rows(Messenger messenger, NodeAddress node, String id) {
      this.messenger = messenger;
      this.node = node;
      this.id = id;
    }

    @Override
    public @Nullable Block next() {
      while (true) {
        byte[] bytes = await(messenger.send(node, new StoreRequest.Next(id))).block();
        if (bytes.length == 0) {
          return null;
        }
        NativeBlock block = NativeReader.read(ByteBuffer.wrap(bytes));
        fields = block.fields();
        if (block.block().rows() > 0) {
          return block.block();
        }
      }
    }

    @Override
    public List<Field> fields() {
      return fields;
    }

    @Override
    public void close() {
      var _ = messenger.send(node, new StoreRequest.End(id));
    }
  }
}
