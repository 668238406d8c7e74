package dev.weft.sql.parser;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.error.WeftException;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.text.ValueParser;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Expression.Literal;
import dev.weft.sql.tree.TableElement;
import dev.weft.sql.tree.TableElement.Attribute;
import dev.weft.sql.tree.TypeName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Gives a column that is declared with a type of MySQL's the form of ClickHouse's. */
final class MySqlColumns {
  private static final Pattern NOW = Pattern.compile("(?i)current_timestamp|localtime(stamp)?|now");

  /** ClickHouse takes attributes only in the order of their kinds. */
  private static final Comparator<Attribute> IN_ORDER = Comparator.comparing(Attribute::kind);

  private MySqlColumns() {}

  /**
   * Empty if the type is not MySQL's.
   *
   * @param inKey whether the table's key names the column, so that it takes no NULL unless it says
   *     so
   * @param mySqlJson whether the type JSON is MySQL's
   */
  static Optional<TableElement.Column> translate(
      TableElement.Column column, boolean inKey, boolean mySqlJson) {
    Optional<Attribute> exact = column.attribute(Attribute.Kind.ENGINE_ATTRIBUTE);
    if (exact.isPresent()) {
      return Optional.of(declared(column, ((Literal) exact.get().operands().getFirst()).text()));
    }
    TypeName written = column.type();
    return written == null || (written.name().equals("JSON") && !mySqlJson)
        ? Optional.empty()
        : MySqlTypes.of(written).map(type -> translate(column, type, inKey));
  }

  private static TableElement.Column translate(
      TableElement.Column column, Type type, boolean inKey) {
    boolean nullable = !inKey;
    List<Attribute> attributes = new ArrayList<>();
    for (Attribute attribute : column.attributes()) {
      switch (attribute.kind()) {
        case NULL, NOT_NULL -> nullable = attribute.kind() == Attribute.Kind.NULL;
        case COLLATE -> {}
        case DEFAULT -> attributes.addAll(defaultOf(column, type, attribute));
        default -> attributes.add(attribute);
      }
    }
    attributes.sort(IN_ORDER);
    return new TableElement.Column(
        column.span(), column.name(), Parser.type(type.nullableIf(nullable).sql()), attributes);
  }

  /** None for NULL. */
  private static List<Attribute> defaultOf(
      TableElement.Column column, Type type, Attribute written) {
    Expression given = (Expression) written.operands().getFirst();
    Expression value =
        (given instanceof Expression.Collate collated ? collated.value() : given).bare();
    if (value instanceof Literal literal && literal.kind() == Literal.Kind.NULL) {
      return List.of();
    }
    if (value instanceof Literal literal
        && (literal.kind() == Literal.Kind.STRING || literal.text().matches("-?[\\d.]+"))) {
      return declared(column, "DEFAULT " + constant(literal, type)).attributes();
    }
    if (type instanceof Type.DateTime64(int digits, _)
        && value instanceof Expression.Call call
        && NOW.matcher(call.name()).matches()
        && call.arguments().stream().allMatch(argument -> argument.span().text().matches("\\d"))) {
      return declared(column, "DEFAULT now64(" + digits + ")").attributes();
    }
    return List.of(written);
  }

  /** ClickHouse would wrap or clamp a constant that the type cannot hold. */
  private static String constant(Literal literal, Type type) {
    String value;
    try {
      value = ValueFormatter.text(type, ValueParser.parse(type, literal.text().getBytes(UTF_8)));
    } catch (WeftException failure) {
      throw literal.span().error(failure.code(), "Invalid default value: " + failure.getMessage());
    }
    return type instanceof Type.Int || type instanceof Type.Bool ? value : SqlText.string(value);
  }

  /** The column under a declaration in ClickHouse's dialect. */
  private static TableElement.Column declared(TableElement.Column column, String declaration) {
    return Parser.whole(
        declaration,
        Dialect.CLICKHOUSE,
        grammar ->
            new ColumnParser(grammar)
                .declared(Span.of(declaration, Dialect.CLICKHOUSE), column.name()));
  }
}
