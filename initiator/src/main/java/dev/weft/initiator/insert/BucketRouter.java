package dev.weft.initiator.insert;

import com.google.common.collect.Streams;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.collation.Collation;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.plan.message.IngestRequest;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** Partitions complete rows into buckets. */
final class BucketRouter {
  /** Keeps messages small, however large the blocks that a client sends. */
  private static final long SLICE_BYTES = 16 << 20;

  private final Table table;
  private final Consumer<Block> successor;
  private final Staging staging;
  private final List<Field> fields;
  private int turn;

  /**
   * @param successor is given the rows of the buckets that a redistribution has copied
   */
  BucketRouter(Table table, Staging staging, Consumer<Block> successor) {
    this.table = table;
    this.successor = successor;
    this.staging = staging;
    this.fields = InsertContext.stored(table);
    this.turn = new SplittableRandom().nextInt();
  }

  void route(Block block) {
    int step = Math.ceilDiv(block.rows(), 1 + (int) (block.bytes() / SLICE_BYTES));
    for (int from = 0; from < block.rows(); from += step) {
      Block slice = block.slice(from, Math.min(step, block.rows() - from));
      switch (table.distribution()) {
        case Distribution.Hash hash -> scatter(slice, hash);
        case Distribution.Random(int buckets) -> send(slice, Math.floorMod(turn++, buckets));
        case Distribution.Unbucketed _ ->
            throw new IllegalArgumentException("Such a table has no buckets");
        case Distribution.Broadcast _ -> send(slice, BucketTables.COPY);
      }
    }
  }

  private void scatter(Block block, Distribution.Hash distribution) {
    List<String> names = fields.stream().map(Field::name).toList();
    List<Integer> keys = distribution.columns().stream().map(names::indexOf).toList();
    long[] hashes =
        BucketFunction.hash(
            keys.stream().map(key -> fields.get(key).type()).toList(),
            Streams.zip(
                    distribution.collations().stream(),
                    block.select(keys).columns().stream(),
                    Collation::keys)
                .toList(),
            block.rows());
    int buckets = distribution.buckets();
    int[] counts = new int[buckets];
    for (long hash : hashes) {
      counts[BucketFunction.bucket(hash, buckets)]++;
    }
    int[][] positions = Arrays.stream(counts).mapToObj(int[]::new).toArray(int[][]::new);
    Arrays.fill(counts, 0);
    for (int row = 0; row < hashes.length; row++) {
      int bucket = BucketFunction.bucket(hashes[row], buckets);
      positions[bucket][counts[bucket]++] = row;
    }
    for (int bucket = 0; bucket < buckets; bucket++) {
      if (counts[bucket] > 0) {
        send(block.take(positions[bucket], counts[bucket]), bucket);
      }
    }
  }

  private void send(Block block, int bucket) {
    ByteBuffer encoded = ClickHouseForm.encode(fields, block);
    byte[] bytes = new byte[encoded.remaining()];
    encoded.get(bytes);
    staging.add(new IngestRequest.Piece(bucket, block.rows(), bytes));
    if (bucket < table.copiedBuckets()) {
      successor.accept(block);
    }
  }
}
