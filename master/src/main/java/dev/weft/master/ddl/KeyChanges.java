package dev.weft.master.ddl;

import dev.weft.block.collation.Collation;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.type.Type;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.plan.message.MasterReply;
import dev.weft.sql.Dialect;
import dev.weft.sql.mysql.MySqlChange;
import dev.weft.sql.mysql.TableKey;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.AlterCommand;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an ALTER TABLE means for a table's unique keys and its AUTO_INCREMENT counter.
 *
 * @param oldName gives the name that a column of the altered table has now
 */
record KeyChanges(Table table, Table altered, Ddl.Alter statement, UnaryOperator<String> oldName) {
  /** Null if it means nothing. */
  MasterReply.ChangePlan.@Nullable NewKeys plan() {
    requireValuesKept();
    Map<String, String> searches = new HashMap<>();
    for (TableKey key : altered.mySql().uniqueKeys()) {
      boolean allNull =
          key.parts().stream()
              .anyMatch(
                  part ->
                      old(part).isEmpty()
                          && now(part).type().allowsNull()
                          && now(part).defaultExpression().isEmpty());
      if (!allNull && table.mySql().uniqueKeys().stream().noneMatch(known -> implies(known, key))) {
        searches.put(key.name(), search(key));
      }
    }
    boolean restarts =
        altered
            .autoIncrementColumn()
            .filter(
                column ->
                    !table
                            .autoIncrementColumn()
                            .map(TableColumn::name)
                            .equals(Optional.of(oldName.apply(column.name())))
                        || statement.commands().stream()
                            .anyMatch(
                                command ->
                                    command
                                            instanceof
                                            AlterCommand.OfMySql(_, _, MySqlChange.Options options)
                                        && options.autoIncrement() > 0))
            .isPresent();
    return searches.isEmpty() && !restarts && (table.isKeyed() || !altered.isKeyed())
        ? null
        : new MasterReply.ChangePlan.NewKeys(searches, restarts);
  }

  private void requireValuesKept() {
    for (AlterCommand command : statement.commands()) {
      if (command instanceof AlterCommand.Other other
          && other.action().matches("(CLEAR|MATERIALIZE) COLUMN")) {
        String name = ((Expression.Name) other.parts().getFirst()).dotted();
        if (!Collections.disjoint(table.dependents(name), keyColumns(table))) {
          throw command
              .span()
              .error(
                  ErrorCode.NOT_IMPLEMENTED,
                  "ALTER TABLE %s cannot change a unique key or an AUTO_INCREMENT column; use UPDATE"
                      .formatted(other.action()));
        }
      }
    }
  }

  /** Those of a table's unique keys, and its AUTO_INCREMENT column. */
  static Set<String> keyColumns(Table table) {
    return Stream.concat(
            table.mySql().uniqueKeys().stream().flatMap(key -> key.columns().stream()),
            table.autoIncrementColumn().map(TableColumn::name).stream())
        .collect(Collectors.toSet());
  }

  /** Whether rows that differ in a key of the table differ in one of the altered table. */
  private boolean implies(TableKey known, TableKey key) {
    return known.parts().stream()
        .allMatch(
            needed ->
                key.parts().stream()
                    .anyMatch(
                        part ->
                            part.prefix() == needed.prefix()
                                && old(part)
                                    .filter(
                                        before ->
                                            before.name().equals(needed.column())
                                                && before
                                                    .type()
                                                    .bare()
                                                    .equals(now(part).type().bare())
                                                && (before.collation() == now(part).collation()
                                                    || now(part).collation().comparesBytes()))
                                    .isPresent()));
  }

  /**
   * A query in MySQL's dialect for a key that two rows would share. A new column has one value in
   * all of them.
   */
  private String search(TableKey key) {
    List<String> values = new ArrayList<>();
    List<String> conditions = new ArrayList<>(List.of("TRUE"));
    for (TableKey.Part part : key.parts()) {
      old(part)
          .ifPresent(
              before -> {
                conditions.add(name(before.name()) + " IS NOT NULL");
                values.add(compared(before, now(part), part.prefix()));
              });
    }
    return "SELECT %s FROM %s.%s WHERE %s%s HAVING COUNT(*) > 1 LIMIT 1"
        .formatted(
            values.isEmpty() ? "MIN('')" : String.join(", ", values),
            name(table.database()),
            name(table.name()),
            String.join(" AND ", conditions),
            values.isEmpty()
                ? ""
                : IntStream.rangeClosed(1, values.size())
                    .mapToObj(Integer::toString)
                    .collect(Collectors.joining(", ", " GROUP BY ", "")));
  }

  private static String compared(TableColumn before, TableColumn after, int prefix) {
    String value = name(before.name());
    if (after.type().bare() instanceof Type.Text
        && (!(before.type().bare() instanceof Type.Text)
            || before.collation() != after.collation())) {
      value =
          after.collation() == Collation.BINARY
              ? "CAST(" + value + " AS BINARY)"
              : "CAST(" + value + " AS CHAR) COLLATE " + after.collation().sql();
    }
    return prefix == 0 ? value : "LEFT(%s, %d)".formatted(value, prefix);
  }

  /** Empty if the statement adds it. */
  private Optional<TableColumn> old(TableKey.Part part) {
    String name = oldName.apply(part.column());
    return table.columns().stream()
        .filter(column -> column.name().equals(name))
        .filter(
            _ ->
                statement.commands().stream()
                    .noneMatch(
                        command ->
                            command instanceof AlterCommand.DropColumn drop
                                && drop.column().dotted().equals(name)))
        .findAny();
  }

  private TableColumn now(TableKey.Part part) {
    return MySqlDeclarations.column(part.column(), altered);
  }

  private static String name(String name) {
    return SqlPrinter.name(name, Dialect.MYSQL);
  }
}
