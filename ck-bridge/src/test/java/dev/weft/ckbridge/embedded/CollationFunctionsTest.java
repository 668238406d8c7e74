package dev.weft.ckbridge.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.block.collation.Collation;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.EngineCall;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Either side of a join may make its keys in the engine or in Java, so the two must agree. */
class CollationFunctionsTest {
  private static final int[] BOUNDS = {
    0x80, 0x80, 0x250, 0x530, 0x3100, 0xD800, 0x20000, Character.MAX_CODE_POINT + 1
  };

  @Test
  void theEngineAndJavaMakeTheSameBytes(@TempDir Path folder) {
    Random random = new Random(1);
    List<byte[]> texts =
        new ArrayList<>(
            List.of(
                new byte[0],
                new byte[] {'a', -1, -2, 'b', -61},
                "a \u00a0 ".getBytes(UTF_8),
                "\0\t%_\\".getBytes(UTF_8)));
    while (texts.size() < 1500) {
      StringBuilder text = new StringBuilder();
      random
          .ints(random.nextInt(5), 0, BOUNDS[random.nextInt(BOUNDS.length)])
          .filter(point -> point < 0xD800 || point > 0xDFFF)
          .forEach(text::appendCodePoint);
      texts.add(text.append(" ".repeat(random.nextInt(2))).toString().getBytes(UTF_8));
    }
    String source =
        texts.stream()
            .map(SqlText::string)
            .collect(Collectors.joining(", ", " FROM (SELECT arrayJoin([", ", NULL]) AS text)"));
    try (EmbeddedEngine engine = EmbeddedEngine.open(folder, 1L << 30, 1)) {
      for (Collation collation :
          Stream.of(Collation.values()).map(Collation::canonical).distinct().toList()) {
        List<List<Value>> expected = new ArrayList<>();
        texts.forEach(
            text ->
                expected.add(
                    List.of(hex(collation.key(text)), hex(collation.folding().apply(text)))));
        expected.add(List.of(Value.NULL, Value.NULL));
        List<List<Value>> rows =
            engine.rows(
                EngineCall.internal(),
                "SELECT hex("
                    + collation.keySql("text")
                    + "), hex("
                    + collation.foldSql("text")
                    + ")"
                    + source);
        for (int row = 0; row < expected.size(); row++) {
          assertThat(rows.get(row)).as("%s, row %d", collation, row).isEqualTo(expected.get(row));
        }
      }
    }
  }

  private static Value hex(byte[] bytes) {
    return Value.of(HexFormat.of().withUpperCase().formatHex(bytes));
  }
}
