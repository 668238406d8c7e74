package dev.weft.worker.window;

import dev.weft.worker.memory.Reservation;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** An LRU cache of values that are derived from pages. Each entry has its own reservation. */
final class PageCache<T> implements IntFunction<T> {
  private record Entry<T>(int page, T value, Reservation memory) {}

  private final Deque<Reservation> unused;
  private final BiFunction<Integer, Reservation, T> maker;
  private final List<Entry<T>> entries = new ArrayList<>();

  /** The first of the entries, which nearly every row asks for. */
  private @Nullable Entry<T> latest;

  PageCache(List<Reservation> reservations, BiFunction<Integer, Reservation, T> maker) {
    this.unused = new ArrayDeque<>(reservations);
    this.maker = maker;
  }

  @Override
  public T apply(int page) {
    Entry<T> last = latest;
    if (last == null || last.page() != page) {
      last = find(page);
      latest = last;
    }
    return last.value();
  }

  private Entry<T> find(int page) {
    for (int index = 0; index < entries.size(); index++) {
      Entry<T> entry = entries.get(index);
      if (entry.page() == page) {
        if (index > 0) {
          entries.addFirst(entries.remove(index));
        }
        return entry;
      }
    }
    Reservation memory = unused.isEmpty() ? entries.removeLast().memory() : unused.remove();
    memory.clear();
    entries.addFirst(new Entry<>(page, maker.apply(page, memory), memory));
    return entries.getFirst();
  }
}
