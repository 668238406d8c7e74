package dev.weft.block.collation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.primitives.ImmutableIntArray;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;

/**
 * Gives each code point its weights. A weight is written as the UTF-8 of a code point, so that the
 * bytes sort as the weights do, and ClickHouse's text functions can make them.
 *
 * <p>A resource has a line for each run of code points, in their order and without the surrogates:
 * in hexadecimal, its length, its step, and the weights of its first code point. The last weight
 * grows by the step with each further one. The weights are those that MySQL reports, and for the
 * UCA come from the Unicode Consortium's default table.
 */
public final class WeightTable {
  /** A weight from the first surrogate on is written as the code point this much higher. */
  public static final int SURROGATES = Character.MAX_SURROGATE + 1 - Character.MIN_SURROGATE;

  private static final int REPLACEMENT = 0xFFFD;
  private static final int ASCII = 0x80;

  /** No code point from here on has the weights of a lower one, unless all of its run do. */
  private static final int FIRST_UNFOLDED = 0x30000;

  public record Run(int first, int last, int step, ImmutableIntArray weights) {
    int weight(int index, int codePoint) {
      return weights.get(index) + (index == weights.length() - 1 ? step * (codePoint - first) : 0);
    }
  }

  private final String name;
  private final Run[] runs;
  private final int[] firsts;
  private final char[] runOfBasic = new char[Character.MIN_SUPPLEMENTARY_CODE_POINT];

  /**
   * By a byte: for an ASCII character of one weight, that as {@link KeyBuffer#packed} gives it;
   * otherwise 0.
   */
  private final int[] ascii = new int[1 << Byte.SIZE];

  private WeightTable(String name, List<Run> runs) {
    this.name = name;
    this.runs = runs.toArray(Run[]::new);
    this.firsts = runs.stream().mapToInt(Run::first).toArray();
    for (int index = 0; index < firsts.length && firsts[index] < runOfBasic.length; index++) {
      Arrays.fill(
          runOfBasic,
          firsts[index],
          Math.min(runs.get(index).last + 1, runOfBasic.length),
          (char) index);
    }
    Arrays.setAll(
        ascii,
        point -> point < ASCII && loneWeight(point) >= 0 ? KeyBuffer.packed(loneWeight(point)) : 0);
  }

  static WeightTable load(String name) {
    List<Run> runs = new ArrayList<>();
    try (BufferedReader lines =
        new BufferedReader(
            new InputStreamReader(
                new GZIPInputStream(
                    requireNonNull(WeightTable.class.getResourceAsStream(name + ".gz"))),
                UTF_8))) {
      lines
          .lines()
          .forEach(
              line -> {
                ImmutableIntArray numbers =
                    ImmutableIntArray.copyOf(
                        Splitter.on(' ').splitToStream(line).mapToInt(HexFormat::fromHexDigits));
                int first = runs.isEmpty() ? 0 : next(runs.getLast().last);
                runs.add(
                    new Run(
                        first,
                        first + numbers.get(0) - 1,
                        numbers.get(1),
                        numbers.subArray(2, numbers.length())));
              });
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return new WeightTable(name, runs);
  }

  /**
   * Turns each character into the first that has its weights in all of these tables. LIKE's
   * wildcards and its backslash stand only for themselves.
   */
  static WeightTable folding(List<WeightTable> levels) {
    Map<List<ImmutableIntArray>, Integer> leaders = new HashMap<>();
    List<Run> runs = new ArrayList<>();
    int leader = 0;
    for (int point = 0; point <= FIRST_UNFOLDED; point = next(point)) {
      int own = point;
      leader =
          "%_\\".indexOf(own) >= 0
              ? own
              : leaders.computeIfAbsent(
                  levels.stream().map(level -> level.weights(own)).toList(), _ -> own);
      int weight = leader < Character.MIN_SURROGATE ? leader : leader - SURROGATES;
      Run open = runs.isEmpty() ? null : runs.getLast();
      int step = open == null ? -1 : weight - open.weight(0, open.last);
      if (open != null
          && open.last == own - 1
          && (open.first == open.last ? step == 0 || step == 1 : step == open.step)) {
        runs.set(runs.size() - 1, new Run(open.first, own, step, open.weights));
      } else {
        runs.add(new Run(own, own, 0, ImmutableIntArray.of(weight)));
      }
    }
    Run last = runs.removeLast();
    runs.add(
        new Run(
            last.first, Character.MAX_CODE_POINT, leader == FIRST_UNFOLDED ? 1 : 0, last.weights));
    return new WeightTable(levels.getLast().name + "_folded", runs);
  }

  public String name() {
    return name;
  }

  public List<Run> runs() {
    return List.of(runs);
  }

  /**
   * The code point that a character's one weight is written as; or -1 if it has none or several.
   */
  public int loneWeight(int codePoint) {
    Run run = run(codePoint);
    return run.weights.length() == 1 ? written(run.weight(0, codePoint)) : -1;
  }

  /**
   * Bytes that are not UTF-8 count as one U+FFFD for each stretch of them, as in ClickHouse's
   * toValidUTF8.
   */
  void append(byte[] text, int from, int to, KeyBuffer output) {
    boolean replaced = false;
    for (int at = from; at < to; ) {
      int next = output.appendPacked(ascii, text, at, to);
      if (next > at) {
        at = next;
        replaced = false;
        continue;
      }
      int point = decode(text, at, to);
      if (point >= 0 || !replaced) {
        int valid = point < 0 ? REPLACEMENT : point;
        Run run = run(valid);
        for (int index = 0; index < run.weights.length(); index++) {
          output.append(written(run.weight(index, valid)));
        }
      }
      replaced = point < 0;
      at += replaced ? 1 : KeyBuffer.width(point);
    }
  }

  /** Gives -1 if no character starts here. */
  private static int decode(byte[] text, int at, int to) {
    int lead = Byte.toUnsignedInt(text[at]);
    if (lead < ASCII) {
      return lead;
    }
    int width = Integer.numberOfLeadingZeros(~lead << 24);
    if (width < 2 || width > 4 || at + width > to) {
      return -1;
    }
    int point = lead & (0x7F >> width);
    for (int index = 1; index < width; index++) {
      if ((text[at + index] & 0xC0) != 0x80) {
        return -1;
      }
      point = point << 6 | (text[at + index] & 0x3F);
    }
    boolean surrogate = point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE;
    return surrogate || point > Character.MAX_CODE_POINT || KeyBuffer.width(point) != width
        ? -1
        : point;
  }

  private ImmutableIntArray weights(int codePoint) {
    Run run = run(codePoint);
    return ImmutableIntArray.copyOf(
        IntStream.range(0, run.weights.length()).map(index -> run.weight(index, codePoint)));
  }

  private Run run(int codePoint) {
    if (codePoint < runOfBasic.length) {
      return runs[runOfBasic[codePoint]];
    }
    int found = Arrays.binarySearch(firsts, codePoint);
    return runs[found >= 0 ? found : -found - 2];
  }

  private static int written(int weight) {
    return weight < Character.MIN_SURROGATE ? weight : weight + SURROGATES;
  }

  private static int next(int codePoint) {
    return codePoint + 1 == Character.MIN_SURROGATE ? Character.MAX_SURROGATE + 1 : codePoint + 1;
  }
}
