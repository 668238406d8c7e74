package dev.weft.worker.join;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.pipeline.Step;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a {@link JoinTable} of a buffer's rows, on all threads that call {@link #work}. No two of
 * them write the same memory.
 *
 * <ol>
 *   <li>Each column's blocks are joined end to end.
 *   <li>Each chunk of rows has its keys packed and sorted by radix partition. Meanwhile the runtime
 *       filters are made.
 *   <li>Each partition collects its keys from the chunks, and builds its part of the directory.
 * </ol>
 */
final class TableBuild {
  static final int CHUNK_ROWS = 1 << 16;

  /**
   * A partition of one-word keys then has half a megabyte of cells at the most, which fits a core's
   * cache.
   */
  private static final int PARTITION_ROWS = 1 << 14;

  private static final int MOST_PARTITIONS_LOG = 10;

  /**
   * Keys and their rows, by partition. {@code starts} has one more element than there are
   * partitions.
   */
  private record Chunk(long[] words, int[] rows, int[] starts) {}

  private final JoinShape shape;
  private final HashJoin.Listener listener;
  private final Reservation memory;
  private final int rows;
  private final List<List<Column>> parts = new ArrayList<>();
  private final BuildColumn[] columns;
  private final KeyPacking packing;
  private final KeyRuns runs;
  private final Chunk[] chunks;
  private final PhasedWork work =
      new PhasedWork(
          List.of(this::joinColumns, this::sortChunks, this::buildPartitions, this::finish));
  private @Nullable KeyDirectory directory;
  private @Nullable BuildSide built;
  private int keyedRows;

  /** Empties the buffer, whose bytes are in the reservation. */
  TableBuild(JoinShape shape, BuildBuffer buffer, HashJoin.Listener listener, Reservation memory) {
    this.shape = shape;
    this.listener = listener;
    this.memory = memory;
    rows = Math.toIntExact(buffer.rows());
    List<Block> blocks = buffer.drain();
    columns = new BuildColumn[shape.buildTypes().size()];
    IntStream.range(0, columns.length)
        .forEach(column -> parts.add(blocks.stream().map(block -> block.column(column)).toList()));
    packing = new KeyPacking(shape.keys().types(), buffer.bounds());
    runs = new KeyRuns(rows, memory);
    chunks = new Chunk[Math.ceilDiv(rows, CHUNK_ROWS)];
  }

  /**
   * An upper bound on the bytes for each row beside its columns: its key in a chunk, two cells or
   * its part of a bitmap, and its run.
   */
  static long bytesPerRow(JoinShape shape) {
    return 45 + 24L * KeyPacking.mostWords(shape.keys().types());
  }

  /** The cells of one partition are one array, and all rows may have one key. */
  static long mostRows(JoinShape shape) {
    return Integer.MAX_VALUE / (2L * KeyPacking.mostWords(shape.keys().types()) + 3);
  }

  /** Does a part of the work, and gives no rows. */
  Step work() {
    return work.work();
  }

  /** The result, once {@link #work} has returned the end. */
  BuildSide built() {
    return requireNonNull(built);
  }

  private List<Runnable> joinColumns() {
    List<Runnable> jobs = jobs(columns.length, this::joinColumn);
    return memory.promise(2 * memory.bytes()) ? jobs : List.of(() -> jobs.forEach(Runnable::run));
  }

  private void joinColumn(int column) {
    List<Column> own = parts.set(column, List.of());
    long bytes = own.stream().mapToLong(Column::bytes).sum();
    memory.grow(bytes);
    columns[column] =
        new BuildColumn(shape.buildTypes().get(column), own, BuildColumn.PIECE_BYTES, memory);
    memory.shrink(2 * bytes);
    memory.grow(columns[column].bytes());
  }

  private List<Runnable> sortChunks() {
    int partitionsLog =
        Math.min(
            MOST_PARTITIONS_LOG,
            Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(0, rows - 1) / PARTITION_ROWS));
    directory =
        DenseDirectory.suits(packing, rows)
            ? new DenseDirectory(packing.mostFirstWord(), rows, partitionsLog, memory)
            : new HashDirectory(packing.width(), rows, partitionsLog, comparison(), memory);
    List<Runnable> jobs = new ArrayList<>(jobs(chunks.length, this::sortChunk));
    // The filters go first, so that scans start while the table is built.
    jobs.addFirst(this::tellListener);
    return jobs;
  }

  private void tellListener() {
    List<Column> whole = Arrays.stream(columns).flatMap(column -> column.whole().stream()).toList();
    if (whole.size() == columns.length) {
      listener.built(new Block(whole, rows));
    } else {
      listener.unknown();
    }
  }

  private void sortChunk(int chunk) {
    int first = chunk * CHUNK_ROWS;
    int count = Math.min(CHUNK_ROWS, rows - first);
    int width = packing.width();
    long[] words = new long[count * width];
    byte[] excluded = new byte[count];
    packing.pack(
        shape.keys().ofBuild(column -> columns[column].slice(first, count), count),
        words,
        excluded);
    int[] places = new int[count];
    requireNonNull(directory).assign(words, places);
    int[] starts = placeByPartition(places, excluded, requireNonNull(directory).partitions());
    Chunk sorted = new Chunk(memory.longs(words.length), memory.ints(count), starts);
    for (int row = 0; row < count; row++) {
      sorted.rows()[places[row]] = first + row;
    }
    for (int word = 0; word < width; word++) {
      scatter(words, word, width, places, sorted.words());
    }
    chunks[chunk] = sorted;
  }

  /**
   * A counting sort: replaces each row's partition by its place, and returns the partitions'
   * starts. Excluded rows go last.
   */
  private static int[] placeByPartition(int[] places, byte[] excluded, int partitions) {
    int[] starts = new int[partitions + 1];
    for (int row = 0; row < places.length; row++) {
      places[row] = excluded[row] == 0 ? places[row] : partitions;
      starts[places[row]]++;
    }
    for (int partition = 1; partition <= partitions; partition++) {
      starts[partition] += starts[partition - 1];
    }
    for (int row = places.length - 1; row >= 0; row--) {
      places[row] = --starts[places[row]];
    }
    return starts;
  }

  private static void scatter(long[] words, int word, int width, int[] places, long[] target) {
    for (int row = 0; row < places.length; row++) {
      target[places[row] * width + word] = words[row * width + word];
    }
  }

  private List<Runnable> buildPartitions() {
    int partitions = requireNonNull(directory).partitions();
    int[] offsets = new int[partitions + 1];
    for (Chunk chunk : chunks) {
      Arrays.setAll(offsets, partition -> offsets[partition] + chunk.starts()[partition]);
    }
    keyedRows = offsets[partitions];
    return jobs(
        partitions,
        partition ->
            requireNonNull(directory)
                .build(collect(partition, offsets[partition], offsets[partition + 1]), runs));
  }

  private KeyPartition collect(int number, int offset, int end) {
    int width = packing.width();
    var partition =
        new KeyPartition(number, offset, new long[(end - offset) * width], new int[end - offset]);
    int done = 0;
    for (Chunk chunk : chunks) {
      int from = chunk.starts()[number];
      int count = chunk.starts()[number + 1] - from;
      System.arraycopy(chunk.words(), from * width, partition.words(), done * width, count * width);
      System.arraycopy(chunk.rows(), from, partition.rows(), done, count);
      done += count;
    }
    return partition;
  }

  private List<Runnable> finish() {
    Arrays.fill(chunks, null);
    memory.shrink(((long) Long.BYTES * packing.width() + Integer.BYTES) * rows);
    built =
        new BuildSide(
            List.of(columns),
            new JoinTable(
                shape.keys(),
                packing,
                comparison(),
                requireNonNull(directory),
                runs,
                keyedRows == 0),
            memory.ensure(new byte[0], shape.givesBuildRowsAtEnd() ? rows : 0));
    memory.settle();
    return List.of();
  }

  private KeyComparison comparison() {
    return new KeyComparison(shape, packing.hashedKeys(), List.of(columns));
  }

  private static List<Runnable> jobs(int count, IntConsumer job) {
    return IntStream.range(0, count).<Runnable>mapToObj(index -> () -> job.accept(index)).toList();
  }
}
