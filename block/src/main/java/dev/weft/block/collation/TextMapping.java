package dev.weft.block.collation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.DictionaryColumn;
import java.util.List;

/**
 * Turns text into bytes that stand for it under a collation.
 *
 * @param levels whose weights follow each other, with a zero between; none keeps the bytes
 * @param pads whether trailing spaces do not count
 */
public record TextMapping(List<WeightTable> levels, boolean pads) {
  /** The code point that a space's weight is written as. */
  public int space() {
    return levels.isEmpty() ? ' ' : levels.getFirst().loneWeight(' ');
  }

  public byte[] apply(byte[] text) {
    return apply(new BytesColumn(text, new int[] {0, text.length}, null)).data();
  }

  /**
   * The column holds strings, flat or in a dictionary. A dictionary's entries may come out equal.
   */
  public Column apply(Column texts) {
    if (texts instanceof DictionaryColumn(Column dictionary, int[] ids, byte[] nulls)
        && dictionary.size() <= ids.length) {
      return new DictionaryColumn(apply(dictionary), ids, nulls);
    }
    return apply((BytesColumn) texts.flat());
  }

  private BytesColumn apply(BytesColumn texts) {
    byte[] space = Character.toString(space()).getBytes(UTF_8);
    WeightTable[] tables = levels.toArray(WeightTable[]::new);
    int[] starts = texts.offsets();
    int[] offsets = new int[starts.length];
    KeyBuffer output =
        new KeyBuffer(
            (int)
                Math.min(
                    1 << 24,
                    (long) space.length
                            * Math.max(1, tables.length)
                            * (texts.data().length + starts.length)
                        + 1024));
    for (int row = 0; row < texts.size(); row++) {
      if (tables.length == 0) {
        output.append(texts.data(), starts[row], starts[row + 1]);
      }
      for (int level = 0; level < tables.length; level++) {
        if (level > 0) {
          output.append(0);
        }
        tables[level].append(texts.data(), starts[row], starts[row + 1], output);
      }
      if (pads) {
        output.pad(offsets[row], space);
      }
      offsets[row + 1] = output.size();
    }
    return new BytesColumn(output.bytes(), offsets, texts.nulls());
  }
}
