package dev.weft.worker.window;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.Concatenation;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.worker.memory.Reservation;
import dev.weft.worker.pipeline.RowBuffer;
import dev.weft.worker.spill.SpillFile;
import dev.weft.worker.spill.Workspace;
import dev.weft.worker.vector.Positions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A window's sorted rows, numbered from 0, in pages that all have one size except the last. They
 * are one page in memory, or any number on disk.
 */
final class Pages implements AutoCloseable {
  /** One row's frame touches its own page, its partition's first and those of its two ends. */
  private static final int CACHED = 4;

  private final List<Type> types;
  private final int pageRows;
  private final Workspace space;
  private final @Nullable SpillFile file;
  private final List<Supplier<Block>> pages = new ArrayList<>();
  private final List<Reservation> reservations = new ArrayList<>();
  private final List<IntConsumer> listeners = new ArrayList<>();
  private final IntFunction<Block> blocks;
  private int rows;

  Pages(List<Type> types, int pageRows, Workspace space, boolean onDisk) {
    this.types = types;
    this.pageRows = pageRows;
    this.space = space;
    file = onDisk ? space.file(types) : null;
    blocks =
        cached(
            (page, memory) -> {
              Block block = pages.get(page).get();
              memory.grow(onDisk ? block.bytes() : 0);
              return block;
            });
  }

  /**
   * Registers a listener for each page that is added. Listeners are called in the order of
   * registration.
   */
  void onPage(IntConsumer listener) {
    listeners.add(listener);
  }

  void add(Block page) {
    if (page.rows() > Integer.MAX_VALUE - rows) {
      throw new WeftException(
          ErrorCode.LIMIT_EXCEEDED, "A window function takes at most 2^31 rows in one thread");
    }
    SpillFile disk = file;
    if (disk == null) {
      pages.add(() -> page);
    } else {
      SpillFile.Extent extent = disk.write(page);
      pages.add(() -> RowBuffer.flat(disk.read(extent)));
    }
    rows += page.rows();
    listeners.forEach(listener -> listener.accept(pages.size() - 1));
  }

  /**
   * Returns a function that derives a value from a page, and caches it for the most recently used
   * pages.
   */
  <T> IntFunction<T> cached(BiFunction<Integer, Reservation, T> maker) {
    return new PageCache<>(Stream.generate(this::reservation).limit(CACHED).toList(), maker);
  }

  /** Opens a reservation that is released with the pages. */
  Reservation reservation() {
    reservations.add(space.reservation("a window function"));
    return reservations.getLast();
  }

  boolean onDisk() {
    return file != null;
  }

  List<Type> types() {
    return types;
  }

  int rows() {
    return rows;
  }

  int pageRows() {
    return pageRows;
  }

  int pageOf(int row) {
    return row < pageRows ? 0 : row / pageRows;
  }

  int firstRow(int page) {
    return page * pageRows;
  }

  Block block(int page) {
    return blocks.apply(page);
  }

  /** Some rows of one page. */
  Column slice(int column, int from, int count) {
    return block(pageOf(from)).column(column).slice(from % pageRows, count);
  }

  /** The values at any rows, where -1 gives NULL. */
  Column take(int column, Type type, int[] wanted) {
    if (pages.size() == 1) {
      return Positions.takeOrNull(type, block(0).column(column), wanted);
    }
    List<Column> parts = new ArrayList<>();
    for (int from = 0, to; from < wanted.length; from = to) {
      int page = -1;
      for (to = from;
          to < wanted.length && (wanted[to] < 0 || page < 0 || pageOf(wanted[to]) == page);
          to++) {
        page = wanted[to] < 0 ? page : pageOf(wanted[to]);
      }
      page = Math.max(page, 0);
      int[] positions = new int[to - from];
      for (int index = 0; index < positions.length; index++) {
        positions[index] = Math.max(-1, wanted[from + index] - firstRow(page));
      }
      parts.add(Positions.takeOrNull(type, block(page).column(column), positions));
    }
    return parts.size() == 1 ? parts.getFirst() : Concatenation.of(parts);
  }

  @Override
  public void close() {
    reservations.forEach(Reservation::clear);
    if (file != null) {
      file.close();
    }
  }
}
