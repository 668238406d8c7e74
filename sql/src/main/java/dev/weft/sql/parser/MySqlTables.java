package dev.weft.sql.parser;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.sql.Span;
import dev.weft.sql.mysql.MySqlTable;
import dev.weft.sql.mysql.TableKey;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.TableClause;
import dev.weft.sql.tree.TableDefinition;
import dev.weft.sql.tree.TableElement;
import dev.weft.sql.tree.TableElement.Attribute;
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
   * With an engine of ClickHouse's, a PRIMARY KEY and a named CHECK are ClickHouse's too.
   *
   * @param sawMySql whether the parser respelt anything
   */
  static TableDefinition translate(
      TableDefinition written, MySqlKeyParser gathered, MySqlOptions options, boolean sawMySql) {
    boolean ownEngine = written.clause(TableClause.Engine.class).isPresent();
    List<TableKey> keys = new ArrayList<>(gathered.keys);
    written.columns().forEach(column -> keys.addAll(keysOf(column, ownEngine)));
    List<String> primary =
        keys.stream()
            .filter(key -> key.kind() == TableKey.Kind.PRIMARY)
            .limit(1)
            .flatMap(key -> key.columns().stream())
            .map(name -> declared(name, written))
            .toList();
    Set<String> keyed = new HashSet<>(primary);
    written.clauses().stream()
        .filter(clause -> clause instanceof TableClause.Key || clause instanceof TableClause.Engine)
        .flatMap(clause -> clause.find(Expression.Name.class))
        .forEach(name -> keyed.addAll(name.parts()));
    // Both have a type JSON. It is MySQL's in a table that has another of MySQL's types.
    boolean mySqlJson =
        options.any()
            || written.columns().stream()
                .anyMatch(
                    column ->
                        column.type() != null
                            && !column.type().is("JSON")
                            && MySqlTypes.of(column.type()).isPresent());
    List<MySqlTable.Check> checks = new ArrayList<>(gathered.checks);
    List<TableElement> elements = new ArrayList<>();
    for (TableElement element : written.elements()) {
      if (element instanceof TableElement.Column column) {
        boolean inKey =
            keyed.contains(column.name().last())
                || column.attribute(Attribute.Kind.PRIMARY_KEY).isPresent();
        elements.add(
            MySqlColumns.translate(ownEngine ? column : withoutKey(column), inKey, mySqlJson));
      } else if (!ownEngine
          && element instanceof TableElement.Constraint constraint
          && constraint.checked()) {
        checks.add(
            new MySqlTable.Check(constraint.name(), MySqlExpressions.kept(constraint.condition())));
      } else {
        elements.add(element);
      }
    }
    if (ownEngine && keys.removeIf(key -> key.kind() == TableKey.Kind.PRIMARY)) {
      elements.add(Parser.definition("(PRIMARY KEY " + key(primary) + ")").elements().getFirst());
    }
    // SHOW CREATE TABLE prints a table of ClickHouse's so, and that text is to make the same table.
    keys.removeIf(
        key ->
            ownEngine
                && key.kind() == TableKey.Kind.INDEX
                && key.name().equals(TableKey.SORTING_NAME));
    boolean declares =
        options.any()
            || !keys.isEmpty()
            || !checks.isEmpty()
            || elements.stream()
                .anyMatch(
                    element ->
                        element instanceof TableElement.Column column
                            && column.mySql() != null
                            && !(ownEngine && column.mySql().addsNothing()));
    if (!sawMySql && !declares && elements.equals(written.elements())) {
      return written;
    }
    List<TableClause> clauses = new ArrayList<>();
    if (!ownEngine && !elements.isEmpty()) {
      boolean sorted =
          written
                  .key(TableClause.Key.Kind.ORDER)
                  .or(() -> written.key(TableClause.Key.Kind.PRIMARY))
                  .isPresent()
              || elements.stream().anyMatch(TableElement.PrimaryKey.class::isInstance);
      clauses.addAll(
          Parser.definition("ENGINE = MergeTree" + (sorted ? "" : " ORDER BY " + key(primary)))
              .clauses());
    }
    // ClickHouse takes the comment only at the end.
    written.clauses().stream()
        .sorted(Comparator.comparing(TableClause.Comment.class::isInstance))
        .forEach(clauses::add);
    return new TableDefinition(
        written.span(),
        elements,
        clauses,
        declares
            ? new MySqlTable(options.collation(), keys, checks, options.autoIncrement())
            : null);
  }

  /** The keys that a column's type and its PRIMARY KEY make. */
  static List<TableKey> keysOf(TableElement.Column column, boolean ownEngine) {
    List<TableKey.Part> parts = List.of(new TableKey.Part(column.name().last(), 0));
    if (column.attribute(Attribute.Kind.PRIMARY_KEY).isPresent()) {
      return ownEngine
          ? List.of()
          : List.of(new TableKey(TableKey.Kind.PRIMARY, TableKey.PRIMARY_NAME, parts, null));
    }
    return MySqlColumns.isSerial(column)
        ? List.of(new TableKey(TableKey.Kind.UNIQUE, "", parts, null))
        : List.of();
  }

  static TableElement.Column withoutKey(TableElement.Column column) {
    return new TableElement.Column(
        column.span(),
        column.name(),
        column.type(),
        column.attributes().stream()
            .filter(attribute -> attribute.kind() != Attribute.Kind.PRIMARY_KEY)
            .toList());
  }

  static WeftException refusal(Span where, String what, String advice) {
    return where.error(ErrorCode.NOT_IMPLEMENTED, what + " is not supported; " + advice);
  }

  private static String declared(String name, TableDefinition definition) {
    List<String> names = definition.columns().stream().map(column -> column.name().last()).toList();
    return names.contains(name)
        ? name
        : names.stream().filter(name::equalsIgnoreCase).findFirst().orElse(name);
  }

  private static String key(List<String> columns) {
    String names = columns.stream().map(SqlText::identifier).collect(Collectors.joining(", "));
    return columns.size() == 1 ? names : (columns.isEmpty() ? "tuple(" : "(") + names + ")";
  }
}
