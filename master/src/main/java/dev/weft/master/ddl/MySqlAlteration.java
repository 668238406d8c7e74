package dev.weft.master.ddl;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.weft.block.collation.Collation;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.Excerpt;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Names;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.mysql.ColumnDefault;
import dev.weft.catalog.mysql.MySqlCreateText;
import dev.weft.plan.message.TableChange;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.mysql.MySqlChange;
import dev.weft.sql.mysql.MySqlColumn;
import dev.weft.sql.mysql.MySqlTable;
import dev.weft.sql.mysql.MySqlType;
import dev.weft.sql.mysql.TableKey;
import dev.weft.sql.parser.MySqlColumns;
import dev.weft.sql.parser.MySqlExpressions;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.DdlPrinter;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.AlterCommand;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.TableClause;
import dev.weft.sql.tree.TableElement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Follows an ALTER TABLE in what MySQL's DDL has declared of a table, and leaves the commands that
 * ClickHouse is to get.
 */
final class MySqlAlteration {
  private final Table table;
  private final boolean inMySql;
  private final UnaryOperator<String> translator;
  private final Map<String, MySqlColumn> columns;
  private final List<TableKey> keys;
  private final List<MySqlTable.Check> checks;
  private MySqlTable options;

  /** For each column that the statement renames or adds, what stands for it in the old rows. */
  private final Map<String, String> oldNames = new HashMap<>();

  private final Map<String, String> addedValues = new HashMap<>();

  private final List<AlterCommand> commands = new ArrayList<>();
  private final List<String> before = new ArrayList<>();
  private final List<String> after = new ArrayList<>();
  private final List<TableChange.RowCheck> rowChecks = new ArrayList<>();

  /**
   * @param translator gives ClickHouse's SQL for an expression in MySQL's dialect over the table's
   *     rows
   */
  MySqlAlteration(Table table, Ddl.Alter statement, UnaryOperator<String> translator) {
    this.table = table;
    this.inMySql = statement.span().dialect() == Dialect.MYSQL;
    this.translator = translator;
    this.columns = MySqlDeclarations.columnsOf(table);
    this.keys = new ArrayList<>(table.mySql().keys());
    this.checks = new ArrayList<>(table.mySql().checks());
    this.options = table.mySql();
    statement.commands().forEach(this::follow);
  }

  /** They name each old column as it is now. */
  List<AlterCommand> commands() {
    return commands;
  }

  /** With steps that ClickHouse does not take in one ALTER, each after a semicolon. */
  String printed(List<AlterCommand> chosen, boolean renames) {
    boolean late = !oldNames.isEmpty() && inMySql;
    return Streams.concat(
            before.stream(),
            Stream.of(
                DdlPrinter.FOR_CLICKHOUSE.commands(
                    chosen.stream()
                        .filter(command -> !(late && command instanceof AlterCommand.RenameColumn))
                        .toList())),
            after.stream(),
            Stream.of(
                DdlPrinter.FOR_CLICKHOUSE.commands(
                    chosen.stream()
                        .filter(
                            command ->
                                late && renames && command instanceof AlterCommand.RenameColumn)
                        .toList())))
        .filter(step -> !step.isEmpty())
        .collect(Collectors.joining("; "));
  }

  String oldName(String column) {
    return oldNames.getOrDefault(column, column);
  }

  boolean hasSteps() {
    return !before.isEmpty() || !after.isEmpty();
  }

  List<TableChange.RowCheck> rowChecks() {
    return rowChecks;
  }

  /** The altered table with its declarations. */
  Table declared(Table altered) {
    boolean any = table.isOfMySql() || !columns.isEmpty() || !keys.isEmpty() || !checks.isEmpty();
    return any
        ? MySqlDeclarations.completed(
            altered, columns, options.under(collation()).withKeys(keys).withChecks(checks))
        : altered;
  }

  private Collation collation() {
    return Objects.requireNonNullElse(options.collation(), Collation.SERVER);
  }

  private void follow(AlterCommand command) {
    switch (command) {
      case AlterCommand.OfMySql(_, _, MySqlChange change) -> change(change);
      case AlterCommand.Declare declare when declare.adds() -> add(declare);
      case AlterCommand.Declare declare -> modify(declare);
      case AlterCommand.DropColumn drop -> {
        dropColumn(drop.column().dotted());
        commands.add(command);
      }
      case AlterCommand.RenameColumn rename -> {
        rename(rename.from().dotted(), rename.to().dotted());
        commands.add(command);
      }
      case AlterCommand.Other(_, String action, List<Node> parts)
          when action.matches("DROP (INDEX|CONSTRAINT)")
              && drop(
                  ((Expression.Name) parts.getFirst()).last(),
                  action.equals("DROP CONSTRAINT")) -> {}
      case AlterCommand.Other(Span span, String action, _)
          when action.equals("ADD CONSTRAINT") && inMySql && table.isOfMySql() ->
          addCheck(MySqlExpressions.check(span));
      default -> commands.add(command);
    }
  }

  private void change(MySqlChange change) {
    switch (change) {
      case MySqlChange.AddKey(TableKey key, boolean ifAbsent) -> {
        if (!ifAbsent
            || keys.stream().noneMatch(other -> other.name().equalsIgnoreCase(key.name()))) {
          addKey(key);
        }
      }
      case MySqlChange.AddCheck(MySqlTable.Check check) -> addCheck(check);
      case MySqlChange.Drop(String name, boolean foreign, boolean ifPresent) -> {
        if (!drop(name, foreign) && !ifPresent) {
          throw MySqlDeclarations.refusal("The table has no key or check " + name);
        }
      }
      case MySqlChange.RenameKey(String from, String to) -> {
        int index =
            Iterables.indexOf(
                keys,
                key ->
                    key.kind() != TableKey.Kind.PRIMARY
                        && key.reference() == null
                        && key.name().equalsIgnoreCase(from));
        if (index < 0) {
          throw MySqlDeclarations.refusal("The table has no key " + from + " that can be renamed");
        }
        keys.set(index, keys.get(index).named(to));
      }
      case MySqlChange.SetDefault(String name, String value) -> {
        TableColumn column = MySqlDeclarations.column(name, table);
        if (column.mySql() == null) {
          throw MySqlDeclarations.refusal(
              "The column "
                  + name
                  + " has a type of ClickHouse's; give it a default with MODIFY COLUMN");
        }
        redeclare(column, value.isEmpty() ? "" : "(" + value + ")");
      }
      case MySqlChange.Options(Collation collation, boolean converts, long autoIncrement) -> {
        options =
            options
                .under(Objects.requireNonNullElse(collation, collation()))
                .countingFrom(autoIncrement > 0 ? autoIncrement : options.autoIncrement());
        for (TableColumn column : table.columns()) {
          MySqlColumn declared = column.mySql();
          if (converts && declared != null && declared.type().name().isText()) {
            redeclare(
                column.declaredAs(declared.withType(declared.type().under(collation()))),
                initial(column));
          }
        }
      }
    }
  }

  private void addKey(TableKey key) {
    if (key.kind() == TableKey.Kind.PRIMARY) {
      if (Parser.definition(table.definition()).key(TableClause.Key.Kind.PRIMARY).isPresent()) {
        throw MySqlDeclarations.refusal(
            "The table has a PRIMARY KEY of ClickHouse's, which is not unique; add a UNIQUE key");
      }
      for (TableColumn column : table.columns()) {
        if (column.mySql() != null
            && column.type().allowsNull()
            && key.columns().stream().anyMatch(column.name()::equalsIgnoreCase)
            && commands.stream()
                .noneMatch(
                    command ->
                        command instanceof AlterCommand.Declare declare
                            && declare.column().name().last().equals(column.name()))) {
          redeclare(
              new TableColumn(
                  column.name(),
                  column.type().bare(),
                  column.kind(),
                  column.defaultExpression(),
                  column.comment(),
                  column.mySql()),
              initial(column));
        }
      }
    }
    keys.add(key);
  }

  private void addCheck(MySqlTable.Check check) {
    String condition = check.condition();
    for (Map.Entry<String, String> column :
        Iterables.concat(
            addedValues.entrySet(),
            Maps.transformValues(oldNames, name -> SqlPrinter.name(name, Dialect.MYSQL))
                .entrySet())) {
      condition = MySqlExpressions.replaced(condition, column.getKey(), column.getValue());
    }
    rowChecks.add(
        new TableChange.RowCheck(
            "ifNull(" + translator.apply("NOT (" + condition + ")") + ", 0)",
            "A row breaks the check "
                + Excerpt.of(check.condition(), 100)
                + "; change those rows first"));
    checks.add(check);
  }

  /**
   * @param foreign whether a foreign key goes before an index of the same name
   */
  private boolean drop(String name, boolean foreign) {
    return (foreign
            && keys.removeIf(key -> key.reference() != null && key.name().equalsIgnoreCase(name)))
        || keys.removeIf(key -> key.reference() == null && key.name().equalsIgnoreCase(name))
        || checks.removeIf(check -> check.name().equalsIgnoreCase(name));
  }

  private void add(AlterCommand.Declare command) {
    String name = command.column().name().last();
    MySqlColumn declared = command.column().mySql();
    commands.add(command);
    if (declared == null
        || table.columns().stream().anyMatch(column -> column.name().equals(name))) {
      return;
    }
    if (declared.autoIncrement()
        || !declared.generated().isEmpty()
        || !declared.defaultExpression().isEmpty()) {
      throw command
          .span()
          .error(
              ErrorCode.NOT_IMPLEMENTED,
              "Adding a column whose values are counted or computed is not supported; add a plain one, fill it with UPDATE, and then MODIFY it");
    }
    columns.put(name, declared.inheriting(collation()));
    Optional<Node> initial =
        command
            .column()
            .attribute(TableElement.Attribute.Kind.DEFAULT)
            .map(attribute -> attribute.operands().getFirst());
    boolean nullable = requireNonNull(command.column().type()).is("Nullable");
    addedValues.put(
        name,
        initial
            .map(value -> new SqlPrinter(Dialect.MYSQL).print(value.span()))
            .orElse(
                nullable
                    ? "NULL"
                    : declared.type().collation() == null && !declared.type().name().isText()
                        ? "0"
                        : "''"));
    if (initial.filter(Expression.Call.class::isInstance).isPresent()) {
      // The old rows would show the time at which they are read.
      after.add("MATERIALIZE COLUMN " + SqlText.identifier(name));
    } else if (initial.isEmpty() && !nullable && declared.type().name() == MySqlType.Name.TIME) {
      int digits = declared.type().fractionDigits();
      after.add(
          "UPDATE %s = '00:00:00%s' WHERE 1"
              .formatted(SqlText.identifier(name), digits == 0 ? "" : "." + "0".repeat(digits)));
    }
  }

  private void modify(AlterCommand.Declare command) {
    TableElement.Column wanted = command.column();
    String name = wanted.name().last();
    MySqlColumn declared = wanted.mySql();
    if (declared == null
        || (command.lenient()
            && Names.matches(name, table.columns(), TableColumn::name).isEmpty())) {
      if (wanted.type() != null) {
        columns.remove(name);
      } else if (columns.containsKey(name)
          && wanted.attributes().stream().anyMatch(attribute -> attribute.kind().computes())) {
        throw MySqlDeclarations.refusal(
            "The column "
                + name
                + " has a type of MySQL's; give it a default in that dialect, with ALTER COLUMN ... SET DEFAULT");
      }
      commands.add(command);
      return;
    }
    TableColumn old = MySqlDeclarations.column(oldNames.getOrDefault(name, name), table);
    if (!declared.generated().isEmpty()
        && (old.mySql() == null || !old.mySql().generated().equals(declared.generated()))) {
      String differs =
          "NOT (%s <=> (%s))"
              .formatted(SqlPrinter.name(old.name(), Dialect.MYSQL), declared.generated());
      rowChecks.add(
          new TableChange.RowCheck(
              translator.apply(differs),
              "The column "
                  + old.name()
                  + " holds other values than its new expression gives; UPDATE it first"));
    }
    boolean inKey =
        keys.stream()
            .anyMatch(
                key ->
                    key.kind() == TableKey.Kind.PRIMARY
                        && key.columns().stream().anyMatch(name::equalsIgnoreCase));
    TableElement.Column column =
        new TableElement.Column(
            wanted.span(),
            (Expression.Name) Parser.expression(SqlText.identifier(old.name())),
            inKey ? Parser.type(declared.type().stored().sql()) : wanted.type(),
            wanted.attributes());
    MySqlColumn complete = declared.inheriting(collation());
    MySqlRetyping retyping = new MySqlRetyping(table, old, column, complete.type());
    before.addAll(retyping.before());
    after.addAll(retyping.after());
    rowChecks.addAll(retyping.checks());
    columns.put(oldNames.containsKey(name) ? name : old.name(), complete);
    commands.add(new AlterCommand.Declare(command.span(), false, false, column));
  }

  private void redeclare(TableColumn column, String initial) {
    TableElement.Column declaration =
        MySqlColumns.parse(MySqlCreateText.column(column, collation(), initial));
    modify(new AlterCommand.Declare(declaration.span(), false, false, declaration));
  }

  private static String initial(TableColumn column) {
    return ColumnDefault.of(column).map(ColumnDefault::sql).orElse("");
  }

  private void dropColumn(String name) {
    columns.remove(name);
    checks.removeIf(
        check ->
            Set.of(Ascii.toLowerCase(name))
                .equals(
                    MySqlExpressions.columns(check.condition())
                        .map(Ascii::toLowerCase)
                        .collect(Collectors.toSet())));
    boolean used =
        keys.stream()
                .anyMatch(
                    key ->
                        key.columns().contains(name)
                            && (key.reference() != null
                                || (key.unique() && key.parts().size() > 1)))
            || Stream.concat(
                    checks.stream().map(MySqlTable.Check::condition),
                    columns.values().stream()
                        .flatMap(
                            column -> Stream.of(column.defaultExpression(), column.generated())))
                .flatMap(MySqlExpressions::columns)
                .anyMatch(name::equalsIgnoreCase);
    if (used) {
      throw MySqlDeclarations.refusal(
          "A key, a check or another column needs the column "
              + name
              + "; drop or change that first");
    }
    keys.replaceAll(
        key ->
            key.withParts(
                key.parts().stream().filter(part -> !part.column().equals(name)).toList()));
    keys.removeIf(key -> key.parts().isEmpty());
  }

  private void rename(String from, String to) {
    oldNames.put(to, from);
    Optional.ofNullable(columns.remove(from)).ifPresent(declared -> columns.put(to, declared));
    UnaryOperator<String> renamed =
        sql -> MySqlExpressions.replaced(sql, from, SqlPrinter.name(to, Dialect.MYSQL));
    columns.replaceAll(
        (_, column) ->
            column.withExpressions(
                renamed.apply(column.defaultExpression()), renamed.apply(column.generated())));
    checks.replaceAll(
        check -> new MySqlTable.Check(check.name(), renamed.apply(check.condition())));
    keys.replaceAll(
        key ->
            key.withParts(
                key.parts().stream()
                    .map(
                        part ->
                            part.column().equals(from)
                                ? new TableKey.Part(to, part.prefix())
                                : part)
                    .toList()));
  }
}
