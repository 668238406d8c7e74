package dev.weft.plan.settings;

import com.google.common.primitives.Longs;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The declaration of one setting.
 *
 * @param accepted the values that it takes, in words
 * @param parser gives null for text that is not such a value
 */
public record Setting<T>(
    String name,
    String defaultText,
    String accepted,
    Function<String, @Nullable T> parser,
    String documentation) {

  static Setting<Boolean> flag(String name, boolean initial, String documentation) {
    return new Setting<>(name, initial ? "1" : "0", "0 or 1", Setting::parseFlag, documentation);
  }

  static Setting<Long> number(
      String name, long initial, long least, long most, String documentation) {
    return new Setting<>(
        name,
        Long.toString(initial),
        most == Long.MAX_VALUE
            ? "a whole number from " + least
            : "a whole number from " + least + " to " + most,
        text -> parseNumber(text, least, most),
        documentation);
  }

  static Setting<Duration> seconds(String name, String documentation) {
    return new Setting<>(name, "0", "a number of seconds", Setting::parseSeconds, documentation);
  }

  static <E extends Enum<E>> Setting<E> choice(String name, E initial, String documentation) {
    Map<String, E> choices = new LinkedHashMap<>();
    for (E constant : initial.getDeclaringClass().getEnumConstants()) {
      choices.put(constant.name().toLowerCase(Locale.ROOT), constant);
    }
    return new Setting<>(
        name,
        initial.name().toLowerCase(Locale.ROOT),
        "one of " + String.join(", ", choices.keySet()),
        text -> choices.get(text.toLowerCase(Locale.ROOT)),
        documentation);
  }

  T parse(String text) {
    T value = parser.apply(text);
    if (value == null) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The setting " + name + " takes " + accepted + ", not " + SqlText.string(text));
    }
    return value;
  }

  static @Nullable Boolean parseFlag(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "1", "true", "on" -> true;
      case "0", "false", "off" -> false;
      default -> null;
    };
  }

  private static @Nullable Long parseNumber(String text, long least, long most) {
    Long number = Longs.tryParse(text);
    return number != null && number >= least && number <= most ? number : null;
  }

  private static @Nullable Duration parseSeconds(String text) {
    return text.matches("\\d{1,9}(\\.\\d{1,9})?") ? Duration.parse("PT" + text + "S") : null;
  }
}
