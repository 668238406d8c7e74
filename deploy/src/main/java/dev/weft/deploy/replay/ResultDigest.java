package dev.weft.deploy.replay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Splitter;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Digests a result in TabSeparatedWithNamesAndTypes as it comes. Floats count to nine digits, since
 * the order of a sum moves their last ones.
 */
final class ResultDigest {
  private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?(e[-+]?\\d{1,3})?");
  private static final MathContext DIGITS = new MathContext(9);
  private static final Splitter CELLS = Splitter.on('\t');

  /**
   * Two results have the same columns, the same rows and the same order as far as these are equal.
   */
  record Summary(List<String> headings, long rows, long ofRows, long ofOrder) {
    boolean hasRowsOf(Summary other) {
      return headings.equals(other.headings) && rows == other.rows && ofRows == other.ofRows;
    }
  }

  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private final List<String> headings = new ArrayList<>();
  private final BitSet floats = new BitSet();
  private long rows;
  private long ofRows;
  private long ofOrder;

  void add(byte[] bytes) {
    int start = 0;
    for (int index = 0; index < bytes.length; index++) {
      if (bytes[index] == '\n') {
        line.write(bytes, start, index - start);
        // One character a byte, since a string may hold any.
        addLine(line.toString(ISO_8859_1));
        line.reset();
        start = index + 1;
      }
    }
    line.write(bytes, start, bytes.length - start);
  }

  private void addLine(String text) {
    if (headings.size() < 2) {
      headings.add(text);
      List<String> types = CELLS.splitToList(text);
      floats.clear();
      IntStream.range(0, types.size())
          .filter(column -> types.get(column).contains("Float"))
          .forEach(floats::set);
      return;
    }
    Hasher row = Hashing.murmur3_128().newHasher();
    int column = 0;
    for (String cell : CELLS.split(text)) {
      row.putUnencodedChars(
              floats.get(column++)
                  ? NUMBER
                      .matcher(cell)
                      .replaceAll(
                          number ->
                              new BigDecimal(number.group())
                                  .round(DIGITS)
                                  .stripTrailingZeros()
                                  .toString())
                  : cell)
          .putChar('\t');
    }
    long hash = row.hash().asLong();
    rows++;
    ofRows += hash;
    ofOrder = 31 * ofOrder + hash;
  }

  Summary summary() {
    return new Summary(List.copyOf(headings), rows, ofRows, ofOrder);
  }
}
