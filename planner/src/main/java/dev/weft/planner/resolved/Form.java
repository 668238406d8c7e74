package dev.weft.planner.resolved;

import dev.weft.block.Field;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** What a {@link Term} is. Each form says what the term's operands are. */
public sealed interface Form {
  record Literal(Value value, Type type) implements Form {}

  /** {@code @@name}. */
  record SystemVariable(String name) implements Form {}

  /**
   * A function or an operator, under ClickHouse's name for it, so that {@code a + b} and {@code
   * plus(a, b)} are one.
   *
   * @param parameters how many of the first operands are parameters, as in {@code quantile(0.9)(x)}
   */
  record Call(String name, int parameters, boolean distinct, boolean ignoreNulls) implements Form {
    /** Takes a value, a collation's name and a coercibility. No user's function has such a name. */
    public static final String COLLATE = "in collation";
  }

  record Cast(Type type) implements Form {}

  /** An amount of some unit. */
  record Interval(TimeStep unit) implements Form {}

  /** An aggregate and its FILTER condition. */
  record Filtered() implements Form {}

  /** A call, its partition keys, then its {@link Order} keys. */
  record Over(int partitionKeys, Frame frame) implements Form {}

  /** A window's frame. */
  record Frame(boolean rows, Edge start, Edge end) {
    public static final Frame DEFAULT = new Frame(false, new Edge(-1, null), new Edge(0, null));
  }

  /**
   * One end of a frame.
   *
   * @param direction -1 for PRECEDING, 0 for CURRENT ROW, 1 for FOLLOWING
   * @param distance a constant; null for UNBOUNDED and CURRENT ROW
   */
  record Edge(int direction, @Nullable Term distance) {}

  /** A sort key. */
  record Order(boolean descending, boolean nullsFirst) implements Form {}

  /** The keys of {@code LIMIT n BY}. */
  record LimitBy(long offset, long count) implements Form {}

  /** WITH TIES. It has no operands. */
  record WithTies() implements Unresolved {}

  /**
   * WITH FILL. It has an operand for each of its clauses.
   *
   * @param key the index of its sort key
   * @param interpolated the columns of INTERPOLATE, where none stands for all; null without it
   */
  record Fill(int key, List<Query.Fill.Clause> clauses, @Nullable List<String> interpolated)
      implements Unresolved {}

  /** GROUP BY ALL. The binder finds its keys, since only it can tell an aggregate. */
  record GroupsOfItems() implements Form {}

  /** The keys of a GROUP BY, and its grouping sets as indexes among them. */
  record Groups(List<List<Integer>> sets) implements Form {}

  /** A function's body. */
  record Lambda(List<String> parameters) implements Form {}

  record LambdaParameter(String name) implements Form {}

  /** The forms that validation replaces. */
  sealed interface Unresolved extends Form {}

  /** Its operand, if any, is the expression that a WITH gives its first part. */
  record Name(List<String> parts) implements Unresolved {}

  /** An alias inside an expression. */
  record Aliased(String name) implements Unresolved {}

  /** A list of columns: a star, COLUMNS, or a transformer of the list that is its first operand. */
  sealed interface Columns extends Unresolved {}

  record Star(List<String> table) implements Columns {}

  /** COLUMNS with names. Each operand is an {@link Item}. */
  record Listed() implements Columns {}

  record Matching(Predicate<String> kept) implements Columns {}

  record Except(List<String> names) implements Columns {}

  /** Each further operand is an {@link Item}, which takes the place of the column of its name. */
  record Replace() implements Columns {}

  /**
   * The second operand is a {@link Lambda}. {@code naming} gives a result's name from its column's.
   */
  record Apply(UnaryOperator<String> naming) implements Columns {}

  /** {@link Columns} that are a function's arguments. */
  record Spread() implements Unresolved {}

  /** A table function that makes rows. It is the whole select list of a SELECT without FROM. */
  record Generator(Query.Generated.Kind kind, List<Field> columns) implements Unresolved {}

  /** An item of a select list, under its alias or else its text. */
  record Item(String name, boolean aliased) implements Unresolved {}

  record ParsedSubquery(Use use, SqlNode query) implements Unresolved {}

  /** A column of one of the query's {@link From} items. */
  record Column(int source, int index, String name) implements Form {}

  /** A name that several columns have. It is an error, unless an alias settles it. */
  record Ambiguous(String name) implements Form {}

  /**
   * A name that is a column, the first operand, where grouping allows that; and otherwise an alias,
   * the second.
   */
  record ColumnOrAlias() implements Form {}

  record Subquery(Use use, Query query) implements Form {}

  /** What is asked of a subquery. */
  sealed interface Use {
    record OnlyValue() implements Use {}

    record Exists() implements Use {}

    /** Whether the operands compare so with any of its rows. IN and ALL are spelt with it. */
    record Any(Kernel comparison) implements Use {}
  }
}
