package dev.weft.ittests.fuzz;

import com.google.common.primitives.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Damages valid bytes, in the ways that lengths, counts and tags are most often got wrong. */
final class Mutator {
  private static final List<byte[]> EDGES =
      Stream.of(
              "00",
              "01",
              "7f",
              "80",
              "fb",
              "fc",
              "fd",
              "fe",
              "ff",
              "ffff",
              "ffffff",
              "ffffff7f",
              "7fffffff",
              "00000080",
              "ffffffff",
              "00000001",
              "80808020",
              "ffffffff07",
              "ffffffff0f",
              "ffffffffffffff7f",
              "0000000000000080",
              "feffffffffffffffff",
              "ffffffffffffffffff01")
          .map(HexFormat.of()::parseHex)
          .toList();

  final Random random;

  Mutator(long seed) {
    // Neighbouring seeds would begin with like numbers.
    random = new Random(new SplittableRandom(seed).nextLong());
  }

  boolean oneIn(int odds) {
    return random.nextInt(odds) == 0;
  }

  <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Mostly one change; at times several, or nothing but noise. */
  byte[] damage(byte[] valid) {
    if (valid.length == 0 || oneIn(20)) {
      return noise(random.nextInt(300));
    }
    byte[] changed = change(valid);
    return oneIn(3) ? damage(changed) : changed;
  }

  /** Damages one of the parts; or drops it, repeats it or moves it. */
  List<byte[]> damageOne(List<byte[]> valid) {
    List<byte[]> parts = new ArrayList<>(valid);
    int index = random.nextInt(parts.size());
    switch (random.nextInt(15)) {
      case 0 -> parts.remove(index);
      case 1 -> parts.add(index, any(valid));
      case 2 -> Collections.swap(parts, index, random.nextInt(parts.size()));
      default -> parts.set(index, damage(parts.get(index)));
    }
    return parts;
  }

  static byte[] joined(List<byte[]> parts) {
    return Bytes.concat(parts.toArray(byte[][]::new));
  }

  private byte[] change(byte[] bytes) {
    int at = random.nextInt(bytes.length);
    int span = 1 + random.nextInt(Math.min(16, bytes.length - at));
    byte[] edge = any(EDGES);
    return switch (random.nextInt(10)) {
      case 0 -> splice(bytes, at, 1, (byte) (bytes[at] ^ (1 << random.nextInt(Byte.SIZE))));
      case 1 -> splice(bytes, at, 1, (byte) (bytes[at] + random.nextInt(-2, 3)));
      case 2, 3 -> splice(bytes, at, 1, noise(1));
      case 4 -> splice(bytes, at, 1, edge);
      case 5, 6 -> splice(bytes, at, edge.length, edge);
      case 7 -> splice(bytes, at, span);
      case 8 ->
          splice(bytes, random.nextInt(bytes.length), 0, Arrays.copyOfRange(bytes, at, at + span));
      default -> Arrays.copyOf(bytes, at);
    };
  }

  private byte[] noise(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  private static byte[] splice(byte[] bytes, int at, int removed, byte... added) {
    return Bytes.concat(
        Arrays.copyOf(bytes, at),
        added,
        Arrays.copyOfRange(bytes, Math.min(at + removed, bytes.length), bytes.length));
  }
}
