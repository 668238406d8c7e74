package dev.weft.ckbridge.input;

import dev.weft.block.Field;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Values of a type that the codec lacks travel as text, which the staging table casts back. */
public final class CarriedValues {
  private static final Pattern SELF_TYPED = Pattern.compile("\\b(Variant\\(|Dynamic\\b)");

  private static final String BINARY_MARK = SqlText.string("\0weft binary\0");

  private CarriedValues() {}

  public static boolean is(Type type) {
    return type.bare() instanceof Type.Opaque;
  }

  /** The type in which values of {@code type} travel. Some opaque types hold NULL. */
  public static Type carrier(Type type) {
    boolean nullable =
        is(type)
            && (SELF_TYPED.matcher(type.sql()).lookingAt() || type.sql().startsWith("Nullable("));
    return nullable ? type.nullable() : type;
  }

  /**
   * A select list that restores the values, or empty. The reader of Native casts too, but would
   * keep every value of a Variant a String.
   */
  public static String casts(List<Field> fields) {
    if (fields.stream().noneMatch(field -> isSelfTyped(field.type()))) {
      return "";
    }
    return fields.stream()
        .map(
            field ->
                decode(
                    SqlText.identifier(field.name()),
                    is(field.type()) ? field.type().bare() : field.type()))
        .collect(Collectors.joining(", "));
  }

  /** Whether each value has a type of its own, which its text does not tell. */
  public static boolean isSelfTyped(Type type) {
    return is(type) && SELF_TYPED.matcher(type.sql()).find();
  }

  /**
   * Like {@link #encode}, but a self-typed value travels in binary, behind a mark, and so keeps its
   * type. Only {@link #decode} reads that.
   */
  public static String encodeExactly(String value, Type type) {
    if (!isSelfTyped(type)) {
      return encode(value, type);
    }
    String marked =
        "concat(%s, CAST(initializeAggregation('anyState', %s) AS String))"
            .formatted(BINARY_MARK, value);
    return carrier(type).allowsNull()
        ? "if(isNull(%s), NULL, %s)".formatted(value, marked)
        : marked;
  }

  /** Returns SQL that converts a carried value back. */
  public static String decode(String carried, Type type) {
    if (!isSelfTyped(type)) {
      return SqlText.cast(carried, type);
    }
    String isBinary = "ifNull(startsWith(%s, %s), 0)".formatted(carried, BINARY_MARK);
    String blank = "defaultValueOfTypeName(" + SqlText.string(type.sql()) + ")";
    String state =
        "if(%s, substring(assumeNotNull(%s), length(%s) + 1), CAST(initializeAggregation('anyState', %s) AS String))"
            .formatted(isBinary, carried, BINARY_MARK, blank);
    String text =
        "if(%s, %s, %s)"
            .formatted(isBinary, SqlText.cast(blank, ClickHouseForm.type(carrier(type))), carried);
    return SqlText.cast(
        "if(%s, finalizeAggregation(CAST(%s AS AggregateFunction(any, %s))), %s)"
            .formatted(isBinary, state, type.sql(), SqlText.cast(text, type)),
        type);
  }

  /** Returns SQL that converts a value of any type to its carrier type. */
  public static String encode(String value, Type type) {
    if (!is(type)) {
      return value;
    }
    String text = SqlText.cast(value, ClickHouseForm.type(carrier(type)));
    if (!SELF_TYPED.matcher(type.sql()).find()) {
      return text;
    }
    return "if(throwIf(formatRow('RowBinary', %s) != formatRow('RowBinary', %s), %s), '', %s)"
        .formatted(
            value,
            SqlText.cast(text, type),
            SqlText.string(
                "A value of "
                    + type.sql()
                    + " cannot be inserted, because its text would be read as another type"),
            text);
  }
}
