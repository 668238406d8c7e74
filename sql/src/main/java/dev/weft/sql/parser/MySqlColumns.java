package dev.weft.sql.parser;

import static java.util.Objects.requireNonNull;

import dev.weft.block.collation.CharacterSet;
import dev.weft.block.collation.Collation;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.Excerpt;
import dev.weft.block.error.WeftException;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.block.type.Years;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.mysql.MySqlColumn;
import dev.weft.sql.mysql.MySqlType;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Expression.Literal;
import dev.weft.sql.tree.TableElement;
import dev.weft.sql.tree.TableElement.Attribute;
import dev.weft.sql.tree.TypeName;
import dev.weft.sql.values.StoredValues;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Gives a column that is declared with a type of MySQL's the form of ClickHouse's, and keeps the
 * rest beside it.
 */
public final class MySqlColumns {
  private static final Pattern NOW = Pattern.compile("(?i)current_timestamp|localtime(stamp)?|now");

  private static final Set<Attribute.Kind> ONLY_MYSQL =
      Set.of(
          Attribute.Kind.CHARSET,
          Attribute.Kind.BINARY,
          Attribute.Kind.AUTO_INCREMENT,
          Attribute.Kind.ON_UPDATE,
          Attribute.Kind.STORED,
          Attribute.Kind.VIRTUAL,
          Attribute.Kind.COLLATE);

  /** ClickHouse takes attributes only in the order of their kinds. */
  private static final Comparator<Attribute> IN_ORDER = Comparator.comparing(Attribute::kind);

  private MySqlColumns() {}

  /** A whole declaration, with its name. */
  public static TableElement.Column parse(String sql) {
    return translate(
        Parser.whole(sql, Dialect.MYSQL, grammar -> new ColumnParser(grammar).column()),
        false,
        true);
  }

  /**
   * The column itself if its type is not MySQL's.
   *
   * @param inKey whether the table's key names the column, so that it takes no NULL unless it says
   *     so
   * @param mySqlJson whether the type JSON is MySQL's
   */
  static TableElement.Column translate(
      TableElement.Column column, boolean inKey, boolean mySqlJson) {
    Optional<Attribute> exact = column.attribute(Attribute.Kind.ENGINE_ATTRIBUTE);
    if (exact.isPresent()) {
      return declared(column, ((Literal) exact.get().operands().getFirst()).text());
    }
    TypeName written = column.type();
    Optional<MySqlType> type =
        written == null || (written.name().equals("JSON") && !mySqlJson)
            ? Optional.empty()
            : MySqlTypes.of(written);
    if (type.isPresent()) {
      return translate(column, collated(column, type.get()), inKey);
    }
    column.attributes().stream()
        .filter(attribute -> ONLY_MYSQL.contains(attribute.kind()))
        .forEach(
            attribute -> {
              throw MySqlTables.refusal(
                  attribute.span(),
                  Excerpt.of(attribute.span().text(), 40) + " with a type of ClickHouse's",
                  "use one of MySQL's, such as BIGINT or VARCHAR(100)");
            });
    return column;
  }

  static boolean isSerial(TableElement.Column column) {
    return column.type() != null && column.type().is("SERIAL");
  }

  private static MySqlType collated(TableElement.Column column, MySqlType type) {
    CharacterSet characterSet =
        named(column, Attribute.Kind.CHARSET).map(CharacterSet::named).orElse(null);
    Collation stated =
        named(column, Attribute.Kind.COLLATE)
            .map(Collation::named)
            .or(
                () ->
                    column
                        .attribute(Attribute.Kind.BINARY)
                        .map(
                            _ ->
                                Objects.requireNonNullElse(characterSet, CharacterSet.UTF8MB4)
                                    .binaryCollation()))
            .orElse(null);
    Collation chosen = MySqlOptions.chosen(characterSet, stated);
    return chosen != null && type.name().isText() ? type.under(chosen) : type;
  }

  private static Optional<String> named(TableElement.Column column, Attribute.Kind kind) {
    return column
        .attribute(kind)
        .map(attribute -> ((Expression.Name) attribute.operands().getFirst()).last());
  }

  private static TableElement.Column translate(
      TableElement.Column column, MySqlType type, boolean inKey) {
    boolean counts =
        isSerial(column) || column.attribute(Attribute.Kind.AUTO_INCREMENT).isPresent();
    boolean nullable = !inKey;
    String defaultExpression = "";
    String generated = "";
    List<Attribute> attributes = new ArrayList<>();
    for (Attribute attribute : column.attributes()) {
      Expression operand =
          attribute.operands().stream().findFirst().orElse(null) instanceof Expression given
              ? given
              : null;
      switch (attribute.kind()) {
        case NULL, NOT_NULL -> nullable = attribute.kind() == Attribute.Kind.NULL;
        case COLLATE, CHARSET, BINARY -> {}
        case AUTO_INCREMENT ->
            require(
                type.name().isInteger(),
                attribute,
                "AUTO_INCREMENT takes a column of an integer type");
        case ON_UPDATE ->
            require(
                isNow(requireNonNull(operand), type),
                attribute,
                "ON UPDATE takes only CURRENT_TIMESTAMP, for a DATETIME or a TIMESTAMP");
        case STORED, VIRTUAL -> generated = MySqlExpressions.kept(requireNonNull(operand));
        case DEFAULT -> {
          Expression value =
              (requireNonNull(operand) instanceof Expression.Collate collated
                      ? collated.value()
                      : operand)
                  .bare();
          String plain =
              isNow(value, type) ? "now64(" + type.fractionDigits() + ")" : constant(value, type);
          if (plain != null) {
            attributes.addAll(declared(column, "DEFAULT " + plain).attributes());
          } else if (!(value instanceof Literal literal && literal.kind() == Literal.Kind.NULL)) {
            defaultExpression = MySqlExpressions.kept(value);
          }
        }
        default -> attributes.add(attribute);
      }
    }
    attributes.sort(IN_ORDER);
    return new TableElement.Column(
        column.span(),
        column.name(),
        Parser.type(type.stored().nullableIf(nullable && !counts).sql()),
        attributes,
        new MySqlColumn(
            type,
            counts,
            column.attribute(Attribute.Kind.ON_UPDATE).isPresent(),
            defaultExpression,
            generated,
            column.attribute(Attribute.Kind.VIRTUAL).isPresent()));
  }

  private static void require(boolean holds, Attribute attribute, String message) {
    if (!holds) {
      throw attribute.span().error(ErrorCode.BAD_ARGUMENTS, message);
    }
  }

  private static boolean isNow(Expression value, MySqlType type) {
    return type.stored() instanceof Type.DateTime64
        && value instanceof Expression.Call call
        && NOW.matcher(call.name()).matches()
        && call.arguments().stream().allMatch(argument -> argument.span().text().matches("\\d"));
  }

  /**
   * Null unless the value is a constant. ClickHouse would wrap or clamp one that the type cannot
   * hold.
   */
  private static @Nullable String constant(Expression value, MySqlType type) {
    Value constant;
    try {
      constant = new StoredValues(type, StoredValues.Rules.ofServer()).ofLiteral(value);
    } catch (WeftException failure) {
      throw value.span().error(failure.code(), "Invalid default value: " + failure.getMessage());
    }
    Type stored = type.stored();
    return switch (constant) {
      case null -> null;
      case Value.Bytes(byte[] bytes) -> SqlText.string(bytes);
      case Value.Whole(BigInteger whole) when stored instanceof Type.Int -> whole.toString();
      case Value.Whole(BigInteger day)
          when stored instanceof Type.Date32 && !Years.USUAL.hasDay(day.longValue()) ->
          "toDateTime64(" + SqlText.string(ValueFormatter.text(stored, constant)) + ", 0, 'UTC')";
      default -> SqlText.string(ValueFormatter.text(stored, constant));
    };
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
