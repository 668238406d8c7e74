package dev.weft.planner.resolved;

import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import java.util.List;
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
  record Call(String name, int parameters, boolean distinct, boolean ignoreNulls) implements Form {}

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

  /** The keys of a GROUP BY, and its grouping sets as indexes among them. */
  record Groups(List<List<Integer>> sets) implements Form {}

  /** A function's body. */
  record Lambda(List<String> parameters) implements Form {}

  record LambdaParameter(String name) implements Form {}

  /** The forms that validation replaces. */
  sealed interface Unresolved extends Form {}

  record Name(List<String> parts) implements Unresolved {}

  record Star(List<String> table) implements Unresolved {}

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
