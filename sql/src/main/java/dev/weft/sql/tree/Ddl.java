package dev.weft.sql.tree;

import dev.weft.block.collation.Collation;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A statement that changes what exists, or a table's stored rows. MySQL's forms have already become
 * ClickHouse's.
 */
public sealed interface Ddl extends Node
    permits Ddl.CreateDatabase,
        Ddl.CreateTable,
        Ddl.CreateView,
        Ddl.Drop,
        Ddl.Undrop,
        Ddl.Truncate,
        Ddl.Rename,
        Ddl.Alter,
        Ddl.Mutation,
        Ddl.AcceptLoss,
        Ddl.Optimize,
        Ddl.Analyze,
        Ddl.ChangeResourceGroup,
        Ddl.ChangeNode,
        Ddl.EmptyTrash,
        Ddl.Backup,
        Ddl.Restore,
        Ddl.Opaque,
        AccountDdl,
        EmbeddedDdl {
  /** What a CREATE does if its name is in use. */
  enum OnConflict {
    FAIL,
    KEEP,
    REPLACE
  }

  enum ObjectKind {
    DATABASE,
    TABLE,
    VIEW,
    DICTIONARY,
    OTHER
  }

  record OnCluster(Span span, String name) {}

  record CreateDatabase(
      Span span,
      boolean ifAbsent,
      String name,
      TableClause.@Nullable Engine engine,
      @Nullable Collation collation)
      implements Ddl {}

  /**
   * @param model the table after AS or LIKE, whose columns it takes
   * @param query the query after AS, whose rows it takes
   */
  record CreateTable(
      Span span,
      OnConflict onConflict,
      Expression.Name name,
      Expression.@Nullable Name model,
      TableDefinition definition,
      Statement.@Nullable Select query)
      implements Ddl {}

  /**
   * @param columns new names for the query's columns, by their positions; or none
   * @param declared columns with types, as ClickHouse prints a view, which find the query's by
   *     their names; or none
   */
  record CreateView(
      Span span,
      OnConflict onConflict,
      Expression.Name name,
      List<String> columns,
      List<TableElement.Column> declared,
      Query query)
      implements Ddl {}

  record Drop(
      Span span, ObjectKind kind, boolean ifPresent, List<Expression.Name> names, boolean sync)
      implements Ddl {}

  /**
   * @param wanted the name that it comes back under
   */
  record Undrop(Span span, Expression.Name dropped, Expression.Name wanted) implements Ddl {}

  record Truncate(Span span, boolean ifPresent, Expression.Name table, boolean sync)
      implements Ddl {}

  /** RENAME TABLE, or ALTER TABLE ... RENAME TO. */
  record Rename(Span span, List<Renaming> renamings) implements Ddl {}

  record Renaming(Span span, Expression.Name from, Expression.Name to) implements Node {}

  record Alter(Span span, Expression.Name table, List<AlterCommand> commands) implements Ddl {}

  /**
   * A DELETE, which has no assignments, or an UPDATE.
   *
   * @param table the first that it changes
   * @param alias what qualifies the table's columns
   * @param sources all tables that it joins, its own among them; empty if it names that alone,
   *     without an alias
   * @param alsoFrom the aliases of the further tables that a DELETE deletes from
   * @param limit MySQL's ORDER BY and LIMIT
   * @param byAlter whether it is spelt as an ALTER TABLE
   */
  record Mutation(
      Span span,
      Expression.Name table,
      String alias,
      List<TableExpression> sources,
      List<String> alsoFrom,
      List<ColumnValue> assignments,
      @Nullable Expression where,
      @Nullable FirstRows limit,
      boolean byAlter)
      implements Ddl {
    /** Whether it takes a query to tell which rows change, and to what. */
    public boolean needsQuery() {
      return !sources.isEmpty()
          || limit != null
          || find(Node.class)
              .anyMatch(
                  part ->
                      part instanceof Query
                          || (part instanceof Expression.Variable
                              && span.dialect() == Dialect.MYSQL));
    }

    public boolean hasJoin() {
      return sources.size() > 1
          || sources.stream().anyMatch(TableExpression.Joins.class::isInstance);
    }

    /** Whether each value sees the earlier assignments, as in MySQL's UPDATE of one table. */
    public boolean assignsInOrder() {
      return span.dialect() == Dialect.MYSQL && !byAlter && !hasJoin();
    }
  }

  /** Only so many rows change, the first in an order or any. */
  record FirstRows(Span span, List<OrderItem> order, Expression.Literal count) implements Node {}

  /**
   * @param alias what qualifies the column; null if nothing does
   */
  record ColumnValue(Span span, @Nullable String alias, String column, Expression value)
      implements Node {}

  record AcceptLoss(Span span, Expression.Name table) implements Ddl {}

  /**
   * @param whole whether it says FINAL
   * @param removesRows whether it says DEDUPLICATE or CLEANUP
   * @param deduplication the columns after DEDUPLICATE BY, or none for all; null without
   *     DEDUPLICATE
   */
  record Optimize(
      Span span,
      Expression.Name table,
      AlterCommand.@Nullable Partition partition,
      boolean whole,
      boolean removesRows,
      @Nullable List<Expression> deduplication)
      implements Ddl {}

  record Analyze(Span span, List<Expression.Name> tables) implements Ddl {}

  /**
   * @param lenient whether it says IF EXISTS or IF NOT EXISTS
   */
  record ChangeResourceGroup(
      Span span, Action action, boolean lenient, String name, Map<String, String> settings)
      implements Ddl {
    public enum Action {
      CREATE,
      ALTER,
      DROP
    }
  }

  /** SYSTEM DRAIN NODE and its kind. */
  record ChangeNode(Span span, Step step, String node, boolean forced) implements Ddl {
    public enum Step {
      DRAIN,
      UNDRAIN,
      REMOVE
    }
  }

  record EmptyTrash(Span span) implements Ddl {}

  record Backup(Span span, String database, Expression.Call location) implements Ddl {}

  /**
   * @param whole whether the names are those of databases, and not of tables
   */
  record Restore(
      Span span, boolean whole, Expression.Name from, Expression.Name to, Expression.Call location)
      implements Ddl {}

  /**
   * DDL of which the grammar knows only the first words. They are enough to choose the attached
   * servers that get it.
   *
   * @param verb in capitals
   * @param names what it is about, where that is a table, a view or a dictionary
   * @param populates whether it fills what it makes with the rows of a query
   * @param malformed whether it starts as a statement that the grammar knows
   */
  record Opaque(
      Span span,
      String verb,
      boolean orReplace,
      ObjectKind kind,
      List<Expression.Name> names,
      boolean populates,
      boolean malformed)
      implements Ddl {}
}
