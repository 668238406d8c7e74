package dev.weft.ckbridge.input;

import dev.weft.block.Field;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Values of a type that the codec lacks travel as text, which the staging table casts back. */
public final class OpaqueValues {
  private static final Pattern SELF_TYPED = Pattern.compile("\\b(Variant\\(|Dynamic\\b)");

  private OpaqueValues() {}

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
    if (fields.stream()
        .noneMatch(field -> is(field.type()) && SELF_TYPED.matcher(field.type().sql()).find())) {
      return "";
    }
    return fields.stream()
        .map(
            field ->
                SqlText.cast(
                    SqlText.identifier(field.name()),
                    is(field.type()) ? field.type().bare() : field.type()))
        .collect(Collectors.joining(", "));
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
