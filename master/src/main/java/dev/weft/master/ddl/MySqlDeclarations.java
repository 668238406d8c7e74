package dev.weft.master.ddl;

import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.weft.block.collation.Collation;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.catalog.Names;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.store.CatalogDraft;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.sql.mysql.MySqlColumn;
import dev.weft.sql.mysql.MySqlTable;
import dev.weft.sql.mysql.TableKey;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.TableDefinition;
import dev.weft.sql.tree.TableElement;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Completes and checks what MySQL's DDL declares of a table. */
final class MySqlDeclarations {
  private MySqlDeclarations() {}

  /** A new table with what its definition declares. */
  static Table of(Table table, TableDefinition definition, Collation ofDatabase) {
    MySqlTable declared = definition.mySql();
    if (declared == null) {
      return table;
    }
    Collation collation = Objects.requireNonNullElse(declared.collation(), ofDatabase);
    Map<String, MySqlColumn> columns = new HashMap<>();
    for (TableElement.Column column : definition.columns()) {
      if (column.mySql() != null) {
        columns.put(column.name().last(), column.mySql().inheriting(collation));
      }
    }
    return completed(table, columns, declared.under(collation));
  }

  /**
   * A new table with what its model declares. As in MySQL, that leaves out foreign keys.
   *
   * @param whole false if it takes only the columns
   */
  static Table like(Table table, Table model, boolean whole) {
    if (!model.isOfMySql()) {
      return table;
    }
    MySqlTable declared = model.mySql();
    return completed(
        table,
        Maps.transformValues(
            columnsOf(model),
            column ->
                whole
                    ? column
                    : new MySqlColumn(
                        column.type(),
                        false,
                        column.onUpdateNow(),
                        column.defaultExpression(),
                        column.generated(),
                        column.virtual())),
        new MySqlTable(
            declared.collation(),
            declared.keys().stream()
                .filter(key -> whole && key.kind() != TableKey.Kind.FOREIGN)
                .toList(),
            whole ? declared.checks() : List.of(),
            0));
  }

  static Map<String, MySqlColumn> columnsOf(Table table) {
    Map<String, MySqlColumn> columns = new HashMap<>();
    for (TableColumn column : table.columns()) {
      if (column.mySql() != null) {
        columns.put(column.name(), column.mySql());
      }
    }
    return columns;
  }

  /** Gives the keys and checks their names, and refuses what cannot hold. */
  static Table completed(Table table, Map<String, MySqlColumn> columns, MySqlTable declared) {
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    Stream.concat(
            declared.keys().stream()
                .filter(key -> !key.name().isEmpty())
                .map(key -> slot(key, key.name())),
            declared.checks().stream()
                .map(MySqlTable.Check::name)
                .filter(name -> !name.isEmpty())
                .map(name -> "check " + name))
        .forEach(
            slot -> {
              if (!taken.add(slot)) {
                throw refusal(
                    slot.equals("key " + TableKey.PRIMARY_NAME)
                        ? "A table has only one PRIMARY KEY"
                        : "The table already has the " + slot);
              }
            });
    List<TableKey> keys =
        declared.keys().stream()
            .map(key -> resolved(key, table))
            .map(
                key ->
                    !key.name().isEmpty()
                        ? key
                        : key.named(
                            free(
                                number ->
                                    key.reference() != null
                                        ? table.name() + "_ibfk_" + number
                                        : key.columns().getFirst()
                                            + (number == 1 ? "" : "_" + number),
                                name -> taken.add(slot(key, name)))))
            .sorted(Comparator.comparing(TableKey::kind))
            .toList();
    List<MySqlTable.Check> checks =
        declared.checks().stream()
            .map(
                check ->
                    !check.name().isEmpty()
                        ? check
                        : new MySqlTable.Check(
                            free(
                                number -> table.name() + "_chk_" + number,
                                name -> taken.add("check " + name)),
                            check.condition()))
            .toList();
    List<String> counters =
        columns.entrySet().stream()
            .filter(column -> column.getValue().autoIncrement())
            .map(Map.Entry::getKey)
            .toList();
    if (counters.size() > 1
        || (counters.size() == 1
            && keys.stream()
                .noneMatch(key -> key.columns().getFirst().equals(counters.getFirst())))) {
      throw refusal(
          "A table has at most one AUTO_INCREMENT column, which must be the first of a key");
    }
    if ((keys.stream().anyMatch(TableKey::unique) || !counters.isEmpty()) && table.mayMergeRows()) {
      throw refusal(
          "AUTO_INCREMENT or a unique key needs a plain MergeTree, whose merges change no row");
    }

    return table
        .withColumns(
            table.columns().stream()
                .map(column -> column.declaredAs(columns.get(column.name())))
                .toList(),
            table.definition())
        .withMySql(declared.withKeys(keys).withChecks(checks));
  }

  /** A foreign key may share its name with its index. */
  private static String slot(TableKey key, String name) {
    return (key.kind() == TableKey.Kind.FOREIGN ? "foreign key " : "key ") + name;
  }

  private static String free(IntFunction<String> names, Predicate<String> take) {
    return IntStream.iterate(1, number -> number + 1)
        .mapToObj(names)
        .filter(take)
        .findFirst()
        .orElseThrow();
  }

  private static TableKey resolved(TableKey key, Table table) {
    return key.withParts(
        key.parts().stream()
            .map(
                part -> {
                  TableColumn column = column(part.column(), table);
                  if (part.prefix() > 0
                      && !(column.type().bare() instanceof Type.Text
                          || column.type().bare() instanceof Type.FixedString)) {
                    throw refusal(
                        "A key takes a prefix only of a string, and " + column.name() + " is none");
                  }
                  if (key.unique()
                      && (!BucketFunction.allowedAsKey(column.type())
                          || column.kind() == TableColumn.Kind.ALIAS
                          || column.kind() == TableColumn.Kind.EPHEMERAL)) {
                    throw refusal(
                        "A unique key takes stored columns of scalar types, and "
                            + column.name()
                            + " is none");
                  }
                  if (key.unique()
                      && Parser.definition(table.definition()).columns().stream()
                          .anyMatch(
                              declared ->
                                  declared.name().dotted().equals(column.name())
                                      && declared
                                          .attribute(TableElement.Attribute.Kind.TTL)
                                          .isPresent())) {
                    throw refusal(
                        "The column " + column.name() + " of a unique key cannot have a TTL");
                  }
                  if (key.kind() == TableKey.Kind.PRIMARY && column.type().allowsNull()) {
                    throw refusal(
                        "The column " + column.name() + " of the PRIMARY KEY must be NOT NULL");
                  }
                  return new TableKey.Part(column.name(), part.prefix());
                })
            .toList());
  }

  @CanIgnoreReturnValue
  static TableColumn column(String name, Table table) {
    List<TableColumn> found = Names.matches(name, table.columns(), TableColumn::name);
    if (found.size() != 1) {
      throw new WeftException(
          ErrorCode.UNKNOWN_IDENTIFIER,
          "The table has no column "
              + name
              + Names.suggestion(name, table.columns().stream().map(TableColumn::name).toList()));
    }
    return found.getFirst();
  }

  static WeftException refusal(String message) {
    return new WeftException(ErrorCode.BAD_ARGUMENTS, message);
  }

  /** Has the foreign keys that name a table name it anew, and keeps its own where they pointed. */
  static void followRename(CatalogDraft draft, ObjectName from, ObjectName to) {
    for (Table table : draft.catalog().tables()) {
      String home =
          to.equals(new ObjectName(table.database(), table.name()))
              ? from.database()
              : table.database();
      List<TableKey> keys =
          table.mySql().keys().stream()
              .map(
                  key -> {
                    TableKey.Reference old = key.reference();
                    if (old == null) {
                      return key;
                    }
                    ObjectName named =
                        new ObjectName(
                            old.database().isEmpty() ? home : old.database(), old.table());
                    ObjectName parent = named.equals(from) ? to : named;
                    return new TableKey(
                        key.kind(),
                        key.name(),
                        key.parts(),
                        new TableKey.Reference(
                            parent.database().equals(table.database()) ? "" : parent.database(),
                            parent.name(),
                            old.columns(),
                            old.onDelete(),
                            old.onUpdate()));
                  })
              .toList();
      if (!keys.equals(table.mySql().keys())) {
        draft.put(table.withMySql(table.mySql().withKeys(keys)));
      }
    }
  }
}
