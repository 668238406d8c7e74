package dev.weft.sql.parser;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.sql.Span;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.OrderItem;
import dev.weft.sql.tree.TableClause;
import dev.weft.sql.tree.TableDefinition;
import dev.weft.sql.tree.TableElement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Gives MySQL's definition of a table the form of ClickHouse's. One that has nothing of MySQL's
 * stays as it is.
 */
final class MySqlTables {
  static final String LEAVE_OUT = "leave it out";

  private MySqlTables() {}

  /**
   * @param sawMySql whether the parser dropped or respelt anything
   */
  static TableDefinition translate(TableDefinition written, boolean sawMySql) {
    List<String> primary = primaryColumns(written);
    Set<String> keyed = new HashSet<>(primary);
    written.clauses().stream()
        .filter(clause -> clause instanceof TableClause.Key || clause instanceof TableClause.Engine)
        .flatMap(clause -> clause.find(Expression.Name.class))
        .forEach(name -> keyed.addAll(name.parts()));
    // Both have a type JSON. It is MySQL's in a table that has another of MySQL's types.
    boolean mySqlJson =
        written.columns().stream()
            .anyMatch(
                column ->
                    column.type() != null
                        && !column.type().is("JSON")
                        && MySqlTypes.of(column.type()).isPresent());
    List<TableElement> elements =
        written.elements().stream()
            .map(
                element ->
                    element instanceof TableElement.Column column
                        ? MySqlColumns.translate(
                                column, keyed.contains(column.name().last()), mySqlJson)
                            .orElse(column)
                        : element)
            .toList();
    if (!sawMySql && elements.equals(written.elements())) {
      return written;
    }
    List<TableClause> clauses = new ArrayList<>();
    boolean unsaid =
        written.clauses().stream()
            .allMatch(
                clause ->
                    clause instanceof TableClause.Comment
                        || clause instanceof TableClause.Settings);
    if (unsaid
        && !elements.isEmpty()
        && (!primary.isEmpty()
            || elements.stream().noneMatch(TableElement.PrimaryKey.class::isInstance))) {
      clauses.addAll(Parser.definition("ENGINE = MergeTree ORDER BY " + key(primary)).clauses());
    }
    // ClickHouse takes the comment only at the end.
    written.clauses().stream()
        .sorted(Comparator.comparing(TableClause.Comment.class::isInstance))
        .forEach(clauses::add);
    return new TableDefinition(written.span(), elements, clauses);
  }

  static TableElement primaryKey(List<String> columns) {
    return Parser.definition("(PRIMARY KEY " + key(columns) + ")").elements().getFirst();
  }

  static WeftException refusal(Span where, String what, String advice) {
    return where.error(ErrorCode.NOT_IMPLEMENTED, what + " is not supported; " + advice);
  }

  /** Empty if the key has an expression. */
  private static List<String> primaryColumns(TableDefinition definition) {
    List<String> columns = new ArrayList<>();
    for (TableElement element : definition.elements()) {
      if (element instanceof TableElement.PrimaryKey(_, List<OrderItem> keys)
          && keys.stream().allMatch(key -> key.key().simpleName().isPresent())) {
        keys.forEach(key -> columns.add(key.key().simpleName().orElseThrow()));
      } else if (element instanceof TableElement.Column column
          && column.attribute(TableElement.Attribute.Kind.PRIMARY_KEY).isPresent()) {
        columns.add(column.name().last());
      }
    }
    return columns;
  }

  private static String key(List<String> columns) {
    String names = columns.stream().map(SqlText::identifier).collect(Collectors.joining(", "));
    return columns.size() == 1 ? names : (columns.isEmpty() ? "tuple(" : "(") + names + ")";
  }
}
