package dev.weft.master.ddl;

import com.google.common.collect.Streams;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.type.Type;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.mysql.UpdateEffects;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.plan.message.MasterReply;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.mysql.MySqlColumn;
import dev.weft.sql.mysql.MySqlType;
import dev.weft.sql.mysql.TableKey;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.text.Unrounded;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.TableExpression;
import dev.weft.sql.values.StoredValues;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes the queries that give a DELETE's or an UPDATE's rows and new values, in its own dialect.
 * Where a value reads a column that MySQL's UPDATE has already set, each assignment is a SELECT
 * over the one before.
 */
final class ChangeQueries {
  /** One assignment. */
  record Step(TableColumn column, Expression value) {}

  private static final Pattern RANDOM =
      Pattern.compile("(?i)rand\\w*|generate(?!_series)\\w+|uuid(_short|v\\d)?|fuzzBits");

  private final Table table;
  private final Ddl.Mutation statement;
  private final List<Step> steps;
  private final Dialect dialect;
  private final SqlPrinter printer;

  ChangeQueries(Table table, Ddl.Mutation statement, List<Step> steps) {
    this.table = table;
    this.statement = statement;
    this.steps = steps;
    dialect = statement.span().dialect();
    printer = new SqlPrinter(dialect);
  }

  /** The columns that are set, each once. */
  List<TableColumn> assigned() {
    return steps.stream().map(Step::column).distinct().toList();
  }

  /** Whether some value depends on an earlier assignment, or replaces one. */
  boolean isSequential() {
    return assigned().size() < steps.size()
        || (statement.assignsInOrder()
            && IntStream.range(0, steps.size()).anyMatch(this::isReadLater));
  }

  /**
   * The condition and then each of {@link #assigned}, in its column's type, for every row of the
   * table.
   */
  Query.Select everyRow() {
    return (Query.Select)
        Parser.select(select("", List.of(condition()), true, " FROM " + from()), dialect).query();
  }

  /** The condition alone, likewise. */
  Query.Select conditionOfEveryRow() {
    return (Query.Select)
        Parser.select("SELECT " + condition() + " FROM " + from(), dialect).query();
  }

  /**
   * A lookup that tells rows apart only as far as it must, since its result is held in memory.
   *
   * @param conditionKnown whether the mutation tests the WHERE itself
   */
  MasterReply.ChangePlan.Lookup lookup(boolean conditionKnown) {
    Ddl.FirstRows limit = statement.limit();
    boolean apart = limit != null || isRandom();
    Set<TableColumn> wanted =
        new HashSet<>(
            readsAllColumns()
                ? readable()
                : apart
                    ? identity()
                    : conditionKnown ? namedIn(values(0)) : namedIn(Stream.of(statement)));
    UpdateEffects.of(table, assigned()).read(table).stream()
        .filter(column -> !assigned().contains(column))
        .forEach(wanted::add);
    List<String> conditions =
        new ArrayList<>(Stream.ofNullable(statement.where()).map(this::print).toList());
    witness()
        .ifPresent(
            column -> {
              wanted.add(column);
              conditions.add(qualified(column) + " IS NOT NULL");
            });
    List<TableColumn> keys = table.columns().stream().filter(wanted::contains).toList();
    String rows =
        " FROM "
            + from()
            + (conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions));
    List<String> items = Stream.concat(Stream.of("1"), keys.stream().map(this::key)).toList();
    return new MasterReply.ChangePlan.Lookup(
        limit == null
            ? select("DISTINCT ", items, false, rows)
            : select("", items, false, rows + " " + printer.print(limit.span())),
        keys.stream().map(TableColumn::name).toList(),
        assigned().stream().map(TableColumn::name).toList(),
        limit != null);
  }

  /** Whether equal rows may get different values, or fates. */
  boolean isRandom() {
    return statement
        .find(Expression.Call.class)
        .anyMatch(call -> RANDOM.matcher(call.name()).matches());
  }

  /** The columns that tell rows apart, as far as any do. */
  private List<TableColumn> identity() {
    Optional<List<String>> key = table.mySql().primaryKey().map(TableKey::columns);
    if (key.isEmpty() && isRandom()) {
      throw statement
          .span()
          .error(
              ErrorCode.BAD_ARGUMENTS,
              "A random function can be used in a DELETE or an UPDATE only if the table has MySQL's PRIMARY KEY");
    }
    return readable().stream()
        .filter(column -> key.isEmpty() || key.get().contains(column.name()))
        .toList();
  }

  /** DISTINCT must not take texts for equal that only a collation does. */
  private String key(TableColumn column) {
    return dialect == Dialect.MYSQL && column.type().bare() instanceof Type.Text
        ? "CAST(" + qualified(column) + " AS BINARY)"
        : qualified(column);
  }

  /** A column that is NULL just in the rows that an outer join makes up, if there can be such. */
  private Optional<TableColumn> witness() {
    if (statement.sources().stream()
        .noneMatch(source -> source.item(statement.alias()).filter(source::pads).isPresent())) {
      return Optional.empty();
    }
    return Optional.of(
        readable().stream()
            .filter(
                column -> !column.type().allowsNull() && BucketFunction.allowedAsKey(column.type()))
            .findFirst()
            .orElseThrow(
                () ->
                    statement
                        .span()
                        .error(
                            ErrorCode.NOT_IMPLEMENTED,
                            "A table that an outer join pads can be changed only if it has a NOT NULL column")));
  }

  /** The items, which are of the row as it was, and then the new values. */
  private String select(String modifier, List<String> items, boolean cast, String rows) {
    List<String> first =
        Streams.mapWithIndex(items.stream(), (item, index) -> item + " AS weft_" + index).toList();
    if (!isSequential()) {
      return "SELECT "
          + modifier
          + listed(
              first,
              IntStream.range(0, steps.size())
                  .mapToObj(
                      index -> {
                        Step step = steps.get(index);
                        return (cast ? stored(print(step), step.column()) : print(step))
                            + " AS "
                            + value(index);
                      }))
          + rows;
    }
    List<TableColumn> row = readsAllColumns() ? readable() : namedIn(values(0));
    List<String> kept =
        new ArrayList<>(
            IntStream.range(0, items.size()).mapToObj(index -> "weft_" + index).toList());
    List<String> result = new ArrayList<>(kept);
    String sql = "SELECT " + listed(first, row.stream().map(this::qualified)) + rows;
    Map<TableColumn, String> last = new LinkedHashMap<>();
    for (int index = 0; index < steps.size(); index++) {
      Step step = steps.get(index);
      String value = value(index);
      sql =
          over(
              listed(
                  kept,
                  Stream.concat(
                      Stream.of(print(step) + " AS " + value), row.stream().map(this::qualified))),
              sql);
      kept.add(value);
      last.put(step.column(), cast ? stored(value, step.column()) : value);
      if (isReadLater(index)) {
        sql =
            over(
                listed(
                    kept,
                    row.stream()
                        .map(
                            column ->
                                column.equals(step.column())
                                    ? label(step).orElseGet(() -> stored(value, column))
                                        + " AS "
                                        + SqlPrinter.name(column.name(), dialect)
                                    : qualified(column))),
                sql);
      }
    }
    return over(modifier + listed(result, last.values().stream()), sql);
  }

  private String over(String items, String query) {
    return "SELECT "
        + items
        + " FROM ("
        + query
        + ") AS "
        + SqlPrinter.name(statement.alias(), dialect);
  }

  private static String listed(List<String> first, Stream<String> others) {
    return Stream.concat(first.stream(), others).collect(Collectors.joining(", "));
  }

  private static String value(int step) {
    return "weft_value_" + step;
  }

  /** What an ENUM or a SET will hold for a literal, which may name its members in other ways. */
  private Optional<String> label(Step step) {
    return Optional.ofNullable(step.column().mySql())
        .map(MySqlColumn::type)
        .filter(type -> !type.members().isEmpty())
        .flatMap(
            type ->
                Optional.ofNullable(
                        new StoredValues(type, StoredValues.Rules.ofServer())
                            .ofLiteral(step.value()))
                    .map(
                        value ->
                            stored(
                                SqlPrinter.string(
                                    ValueFormatter.text(type.stored(), value), dialect),
                                step.column())));
  }

  /** A value as its column will hold it. */
  private String stored(String value, TableColumn column) {
    MySqlType declared = column.mySql() == null ? null : column.mySql().type();
    if (declared != null && declared.name() == MySqlType.Name.TIME) {
      return "CAST(" + value + " AS TIME(" + declared.fractionDigits() + "))";
    }
    if (declared != null
        && declared.collation() != null
        && declared.members().isEmpty()
        && declared.name().isText()) {
      return (declared.name() == MySqlType.Name.CHAR ? "RTRIM(%s)" : "CAST(%s AS CHAR)")
              .formatted(value)
          + " COLLATE "
          + declared.collation().sql();
    }
    return "CAST("
        + value
        + " AS "
        + SqlPrinter.requoted(column.type().bare().sql(), dialect)
        + ")";
  }

  private boolean isReadLater(int step) {
    return namedIn(values(step + 1)).contains(steps.get(step).column());
  }

  private Stream<Node> values(int firstStep) {
    return steps.stream().skip(firstStep).map(Step::value);
  }

  /** A name that means another table's column only adds one too many. */
  private List<TableColumn> namedIn(Stream<Node> parts) {
    Set<String> named =
        parts
            .flatMap(part -> part.find(Expression.Name.class))
            .flatMap(name -> name.parts().stream())
            .map(ChangeQueries::folded)
            .collect(Collectors.toSet());
    return readable().stream()
        .filter(
            column ->
                named.contains(folded(column.name()))
                    || named.contains(folded(column.name().replaceFirst("\\..*", ""))))
        .toList();
  }

  private boolean readsAllColumns() {
    return statement.find(TableExpression.Join.class).anyMatch(TableExpression.Join::natural)
        || statement
            .find(Expression.Star.class)
            .anyMatch(
                star ->
                    star.table() != null
                        && star.table().last().equalsIgnoreCase(statement.alias()));
  }

  private List<TableColumn> readable() {
    return table.columns().stream()
        .filter(column -> column.kind() != TableColumn.Kind.EPHEMERAL)
        .toList();
  }

  private String condition() {
    return statement.where() == null ? "TRUE" : print(statement.where()) + " IS TRUE";
  }

  private String from() {
    Stream<Span> sources =
        statement.sources().isEmpty()
            ? Stream.of(statement.table().span())
            : statement.sources().stream().map(Node::span);
    return sources.map(printer::print).collect(Collectors.joining(", "));
  }

  private String qualified(TableColumn column) {
    return SqlPrinter.name(statement.alias(), dialect)
        + "."
        + SqlPrinter.name(column.name(), dialect);
  }

  private String print(Step step) {
    return Unrounded.of(print(step.value()), step.value());
  }

  private String print(Expression expression) {
    return "(" + printer.print(expression.span()) + ")";
  }

  private static String folded(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
