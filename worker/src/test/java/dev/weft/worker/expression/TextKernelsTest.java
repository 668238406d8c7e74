package dev.weft.worker.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Strings, against regular expressions. */
class TextKernelsTest extends KernelTestBase {
  @Test
  void strings() {
    List<Type> two = List.of(Types.STRING, Types.STRING);
    for (int round = 0; round < 4000; round++) {
      String text = String.join("", symbols("a", "a", "é", "語", "%"));
      List<String> pattern = symbols("a", "é", "%", "%", "_", "\\%");
      String regex =
          pattern.stream()
              .map(symbol -> Map.of("%", ".*", "_", ".").getOrDefault(symbol, symbol))
              .collect(Collectors.joining());
      String other = String.join("", pattern);
      List<Value> row = List.of(Value.of(text), Value.of(other));
      check(Kernel.LIKE, two, row, Types.BOOL, flag(text.matches(regex)));
      check(Kernel.CONCATENATE, two, row, Types.STRING, Value.of(text + other));
      check(
          Kernel.CHARACTER_LENGTH,
          List.of(Types.STRING),
          row,
          Types.INT64,
          Value.of(text.length()));
      check(
          Kernel.BYTE_LENGTH,
          List.of(Types.STRING),
          row,
          Types.INT64,
          Value.of(text.getBytes(UTF_8).length));
      check(Kernel.LESS, two, row, Types.BOOL, flag(text.compareTo(other) < 0));
      int position = random.nextInt(-7, 8);
      int length = random.nextInt(-1, 7);
      int start = position > 0 ? position - 1 : text.length() + position;
      String part =
          start < 0 || start >= text.length() || length < 1
              ? ""
              : text.substring(start, Math.min(text.length(), start + length));
      check(
          Kernel.SUBSTRING,
          List.of(Types.STRING, Types.INT64, Types.INT64),
          List.of(Value.of(text), Value.of(position), Value.of(length)),
          Types.STRING,
          Value.of(part));
    }
  }

  private List<String> symbols(String... alphabet) {
    return random
        .ints(random.nextInt(6), 0, alphabet.length)
        .mapToObj(index -> alphabet[index])
        .toList();
  }
}
