package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.worker.key.KeyHeader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some records of a {@link GroupTable}, end to end and without an index, with their outside values.
 * A key may repeat.
 */
final class GroupPage {
  private static final long[] RECYCLED = {};

  private final List<Block> outside = new ArrayList<>();
  private long[] words;
  private int end;
  private long bytes;

  /** An empty page. */
  GroupPage(int capacity) {
    words = capacity == PagePool.WORDS ? PagePool.take() : new long[capacity];
    bytes = (long) Long.BYTES * capacity;
  }

  /** A page that was read from disk, and has no bytes reserved. */
  GroupPage(long[] words, @Nullable Block outsideValues) {
    this.words = words;
    end = words.length;
    if (outsideValues != null) {
      outside.add(outsideValues);
    }
  }

  long[] words() {
    return words;
  }

  /** The words that are in use. */
  int end() {
    return end;
  }

  /** The bytes that are reserved for it. */
  long bytes() {
    return bytes;
  }

  @Nullable Block outsideValues() {
    return outside.isEmpty() ? null : Block.concatenate(outside);
  }

  /**
   * Copies as many of a batch's records as fit, and returns the index of the first that did not.
   */
  int fill(GroupPartitions.Batch batch, int from, int to) {
    long[] records = batch.records();
    int[] addresses = batch.addresses();
    int[] lengths = batch.lengths();
    int stateWords = batch.stateWords();
    long[] target = words;
    int position = end;
    int next = from;
    for (; next < to; next++) {
      int address = addresses[next];
      int length = lengths[next];
      if (length > target.length - position) {
        break;
      }
      GroupTable.copy(records, address - stateWords, target, position, length);
      position += length;
    }
    end = position;
    if (next > from && !batch.outsideTypes().isEmpty()) {
      outside.add(batch.outside().slice(from, next - from));
      bytes += outside.getLast().bytes();
    }
    return next;
  }

  int mostRecords(int stateWords) {
    return Math.min(PagePool.WORDS, end / (stateWords + 1));
  }

  /** Lists the records' addresses, and returns their number. */
  int addresses(int stateWords, int[] addresses) {
    int count = 0;
    for (int address = stateWords;
        address < end;
        address += stateWords + KeyHeader.words(words[address])) {
      addresses[count++] = address;
    }
    return count;
  }

  /** Hands the array on to other queries. The page cannot be read afterwards. */
  void recycle() {
    if (words.length == PagePool.WORDS) {
      PagePool.give(words);
    }
    words = RECYCLED;
  }
}
