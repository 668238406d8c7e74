package dev.weft.plan.settings;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.type.Type;
import dev.weft.block.type.TypeParser;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Expression;
import java.math.BigInteger;
import java.util.Locale;

/**
 * MySQL's {@code @name}. Each lies among a session's {@link Settings}, under that name in lower
 * case, as its type, a line break and its stored value.
 */
public final class UserVariables {
  /** The limit on a session's variables, which travel with each statement. */
  private static final int MOST_CHARACTERS = 1 << 20;

  /** Where ROW_COUNT() and FOUND_ROWS() find their values. No user can write these names. */
  public static final String ROW_COUNT = "@ row_count";

  public static final String FOUND_ROWS = "@ found_rows";

  private UserVariables() {}

  public static Settings withCounts(long affected, long found, Settings settings) {
    return settings
        .with(ROW_COUNT, Types.INT64.sql() + "\n" + affected)
        .with(FOUND_ROWS, Types.INT64.sql() + "\n" + found);
  }

  /** Whether a name, as lexed, is that of a user variable and not a system variable. */
  public static boolean isOne(String name) {
    return name.startsWith("@") && !name.startsWith(MySqlVariables.PREFIX);
  }

  /** One that was never set is NULL. */
  static Expression.Literal lookup(String name, Settings settings) {
    String stored = settings.changed().get(name.toLowerCase(Locale.ROOT));
    if (stored == null) {
      return new Expression.Literal(Value.NULL, Types.NOTHING);
    }
    int cut = stored.indexOf('\n');
    Type type = TypeParser.parse(stored.substring(0, cut));
    String text = stored.substring(cut + 1);
    return new Expression.Literal(
        switch (type) {
          case Type.Text _ -> new Value.Bytes(text.getBytes(ISO_8859_1));
          case Type.Floating _ -> new Value.Real(Double.parseDouble(text));
          default -> new Value.Whole(new BigInteger(text));
        },
        type);
  }

  /** The settings with a variable, named without its {@code @}, changed. */
  public static Settings assign(String name, Expression.Literal literal, Settings settings) {
    String key = "@" + name.toLowerCase(Locale.ROOT);
    Type type = literal.type().bare();
    if (literal.value().equals(Value.NULL)) {
      return settings.without(key);
    }
    Settings changed =
        settings.with(
            key,
            switch (literal.value()) {
              case Value.Whole _ when type instanceof Type.Enumeration ->
                  text(ValueFormatter.text(type, literal.value()).getBytes(UTF_8));
              case Value.Whole(BigInteger stored) -> type.sql() + "\n" + stored;
              case Value.Real(double real) -> type.sql() + "\n" + real;
              case Value.Bytes(byte[] bytes) when !(type instanceof Type.Opaque) -> text(bytes);
              default ->
                  throw new WeftException(
                      ErrorCode.TYPE_MISMATCH,
                      "A user variable cannot hold a value of the type "
                          + type.sql()
                          + "; cast it to a string");
            });
    if (changed.characters() > MOST_CHARACTERS) {
      throw new WeftException(
          ErrorCode.LIMIT_EXCEEDED, "A session's variables hold at most 1 MiB together");
    }
    return changed;
  }

  private static String text(byte[] bytes) {
    return Types.STRING.sql() + "\n" + new String(bytes, ISO_8859_1);
  }
}
