package dev.weft.worker.key;

import java.util.ArrayList;
import java.util.List;

/** Lays bit fields out in as few longs as hold them. */
final class BitLayout {
  /** The position of a bit field. It never spans two words. */
  record Place(int word, int shift, int bits) {
    /** As many low bits as the field has. */
    long mask() {
      return -1L >>> (Long.SIZE - bits);
    }
  }

  private final List<Integer> bitsUsed = new ArrayList<>();

  int words() {
    return bitsUsed.size();
  }

  /** Adds a field of at most 64 bits. */
  Place place(int bits) {
    int word = 0;
    while (word < bitsUsed.size() && bitsUsed.get(word) + bits > Long.SIZE) {
      word++;
    }
    if (word == bitsUsed.size()) {
      bitsUsed.add(0);
    }
    return new Place(word, bitsUsed.set(word, bitsUsed.get(word) + bits), bits);
  }

  /** Adds a value of any width, as a field for each of its words. */
  List<Place> places(int bits) {
    List<Place> places = new ArrayList<>();
    for (int placed = 0; placed < bits; placed += Long.SIZE) {
      places.add(place(Math.min(bits, Long.SIZE)));
    }
    return places;
  }
}
