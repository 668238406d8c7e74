package dev.weft.master.ddl;

import static java.util.Objects.requireNonNull;

import dev.weft.block.collation.CharacterSet;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.Excerpt;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.TypeParser;
import dev.weft.block.type.Types;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.mysql.ListedTypes;
import dev.weft.plan.message.TableChange;
import dev.weft.sql.mysql.MySqlType;
import dev.weft.sql.mysql.MySqlType.Name;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.TableClause;
import dev.weft.sql.tree.TableElement;
import dev.weft.sql.tree.TableElement.Attribute;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/**
 * What it takes for a column to get another of MySQL's declarations, which unlike ClickHouse's
 * replaces all of the old one.
 */
record MySqlRetyping(Table table, TableColumn old, TableElement.Column wanted, MySqlType type) {
  private static final Set<Name> SPELLED = Set.of(Name.TIME, Name.SET, Name.YEAR, Name.BIT);
  private static final int MEDIUM_LIMIT = 1 << 23;

  /** The commands of ClickHouse's that go before the new declaration. */
  List<String> before() {
    List<String> steps = new ArrayList<>();
    // A part that is older than the column has none of its values, and would show the new default.
    if (!initial().equals(old.kind() == TableColumn.Kind.DEFAULT ? old.defaultExpression() : "")
        && (old.kind() == TableColumn.Kind.DEFAULT || old.kind() == TableColumn.Kind.ORDINARY)
        && !isInKey()) {
      steps.add("UPDATE %1$s = %1$s WHERE 1".formatted(name()));
    }
    if (old.type().bare() instanceof Type.Enumeration(_, List<String> names, _)
        && type.name() == Name.ENUM
        && Collections.indexOfSubList(type.members(), names) != 0) {
      steps.add(
          "MODIFY COLUMN " + name() + " " + Types.STRING.nullableIf(old.type().allowsNull()).sql());
    }
    if (losesNull()) {
      // ClickHouse asks what NULL becomes, though the rows are checked to have none.
      steps.add(
          "MODIFY COLUMN %s %s DEFAULT defaultValueOfTypeName(%s)"
              .formatted(name(), stored().sql(), SqlText.string(stored().sql())));
    }
    return steps;
  }

  List<String> after() {
    List<String> steps = new ArrayList<>();
    if (initial().isEmpty() && (old.kind() == TableColumn.Kind.DEFAULT || losesNull())) {
      steps.add("MODIFY COLUMN " + name() + " REMOVE DEFAULT");
    }
    if (!old.comment().isEmpty() && wanted.attribute(Attribute.Kind.COMMENT).isEmpty()) {
      steps.add("COMMENT COLUMN " + name() + " ''");
    }
    return steps;
  }

  /** What the old values must pass, beyond fitting the stored type. */
  List<TableChange.RowCheck> checks() {
    MySqlType had = ListedTypes.of(old);
    boolean spelledAlike =
        had.name() == type.name()
            && had.fractionDigits() == type.fractionDigits()
            && Collections.indexOfSubList(type.members(), had.members()) == 0;
    if (SPELLED.contains(type.name()) && !spelledAlike) {
      throw wanted
          .span()
          .error(
              ErrorCode.NOT_IMPLEMENTED,
              "A change from %s to %s is not supported; add a column, and fill it with UPDATE"
                  .formatted(had.sql(), type.sql()));
    }
    if (old.mySql() != null && had.equals(type)) {
      return List.of();
    }
    String text = "toString(" + name() + ")";
    List<String> faults = new ArrayList<>();
    switch (type.name()) {
      case CHAR ->
          faults.add(
              "lengthUTF8(%1$s) > %2$d OR endsWith(%1$s, ' ')".formatted(text, type.length()));
      case VARCHAR -> faults.add("lengthUTF8(%s) > %d".formatted(text, type.length()));
      case VARBINARY -> faults.add("length(%s) > %d".formatted(text, type.length()));
      case JSON -> faults.add("NOT isValidJSON(" + text + ")");
      case BIT ->
          faults.add(
              "toUInt128(%s) >= bitShiftLeft(toUInt128(1), %d)".formatted(name(), type.length()));
      case MEDIUMINT ->
          faults.add(
              "toFloat64(%1$s) NOT BETWEEN %2$d AND %3$d"
                  .formatted(name(), -MEDIUM_LIMIT, (type.unsigned() ? 2 : 1) * MEDIUM_LIMIT - 1));
      case DECIMAL, FLOAT, DOUBLE ->
          faults.add(type.unsigned() ? "startsWith(" + text + ", '-')" : "0");
      default ->
          faults.add(
              type.mostBytes() > 0 ? "length(%s) > %d".formatted(text, type.mostBytes()) : "0");
    }
    switch (type.collation() == null ? CharacterSet.BINARY : type.collation().characterSet()) {
      case BINARY -> {}
      case ASCII -> faults.add("NOT isValidASCII(" + text + ")");
      case LATIN1 ->
          faults.add(
              "convertCharset(convertCharset(%1$s, 'utf-8', 'cp1252'), 'cp1252', 'utf-8') != %1$s"
                  .formatted(text));
      case UTF8MB3 ->
          faults.add(
              "NOT isValidUTF8(%1$s) OR match(%1$s, %2$s)"
                  .formatted(text, SqlText.string("[\\x{10000}-\\x{10FFFF}]")));
      case UTF8MB4 -> faults.add("NOT isValidUTF8(" + text + ")");
    }
    return List.of(
        new TableChange.RowCheck(
            "ifNull(" + String.join(" OR ", faults) + ", 0)",
            "The column %s holds a value that %s cannot; change those rows first"
                .formatted(old.name(), Excerpt.of(type.sql(), 80))));
  }

  private boolean losesNull() {
    return old.type().allowsNull() && !stored().allowsNull();
  }

  private Type stored() {
    return TypeParser.parse(SqlPrinter.sql(requireNonNull(wanted.type())));
  }

  private String initial() {
    return wanted
        .attribute(Attribute.Kind.DEFAULT)
        .map(attribute -> SqlPrinter.sql(attribute.operands().getFirst()))
        .orElse("");
  }

  private boolean isInKey() {
    return Parser.definition(table.definition()).clauses().stream()
        .anyMatch(clause -> clause instanceof TableClause.Key && clause.mentions(old.name()));
  }

  private String name() {
    return SqlText.identifier(old.name());
  }
}
