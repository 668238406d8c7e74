package dev.weft.plan.physical;

import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.expression.SortKey;
import dev.weft.plan.expression.WindowCall;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An operator of a stage. Columns are named by position. Rows have no order, but for those of a
 * {@link Sort} or a merging {@link Receive}: these keep theirs through filters, projections and
 * limits, and into a gathering output.
 */
public sealed interface PlanNode {
  List<Type> types();

  List<PlanNode> inputs();

  /** This operator and all below it in its stage. */
  default Stream<PlanNode> operators() {
    Stream.Builder<PlanNode> all = Stream.builder();
    visit(all);
    return all.build();
  }

  private void visit(Consumer<PlanNode> visitor) {
    visitor.accept(this);
    inputs().forEach(input -> input.visit(visitor));
  }

  sealed interface Leaf extends PlanNode {
    @Override
    default List<PlanNode> inputs() {
      return List.of();
    }
  }

  sealed interface Unary extends PlanNode {
    PlanNode input();

    @Override
    default List<PlanNode> inputs() {
      return List.of(input());
    }

    @Override
    default List<Type> types() {
      return input().types();
    }
  }

  /**
   * Rows from ClickHouse. The worker may divide its splits among statements in any way, and gives
   * every {@link SqlTemplate.Table} of a statement the same buckets. SQL that names only broadcast
   * tables, or none, runs once in each task. It has no SETTINGS or FORMAT clause.
   *
   * @param types those of the SQL's first columns. A scan of no columns selects a constant, which
   *     is dropped
   * @param wideSql the same rows by wider and slower arithmetic, to run instead if {@code sql}
   *     fails with a decimal overflow before its first row
   * @param only null if any bucket may have rows for it
   */
  record Scan(
      SqlTemplate sql, @Nullable SqlTemplate wideSql, List<Type> types, @Nullable BucketKeys only)
      implements Leaf {
    public Scan(SqlTemplate sql, @Nullable SqlTemplate wideSql, List<Type> types) {
      this(sql, wideSql, types, null);
    }

    /** Whether it reads the task's splits, and not just broadcast tables. */
    public boolean readsBuckets() {
      return sql.tables().stream().anyMatch(SqlTemplate.TableReference::readsSplits);
    }
  }

  /** The rows that a stage, placed as this one is, keeps on this node. */
  record Reread(int stage, List<Type> types) implements Leaf {}

  /** Constant rows, all of them in every task. */
  record Values(List<List<Value>> rows, List<Type> types) implements Leaf {}

  /**
   * The rows that another stage sends here.
   *
   * @param order if not empty, each sender's rows come in this order, and are merged
   */
  record Receive(int stage, List<SortKey> order, List<Type> types) implements Leaf {}

  /** The rows for which a Bool is true. */
  record Filter(PlanNode input, Expression condition) implements Unary {}

  record Project(PlanNode input, List<Expression> expressions) implements Unary {
    @Override
    public List<Type> types() {
      return expressions.stream().map(Expression::type).toList();
    }
  }

  /** Each input row once for each list of expressions. The lists agree in their types. */
  record Expand(PlanNode input, List<List<Expression>> variants) implements Unary {
    @Override
    public List<Type> types() {
      return variants.getFirst().stream().map(Expression::type).toList();
    }
  }

  /**
   * The input's columns, then those that the node's ClickHouse computes from some of them.
   *
   * @param sql gives one row for each row of its {@link SqlTemplate.Input}, which holds the
   *     argument columns
   */
  record EngineProject(PlanNode input, List<Integer> arguments, SqlTemplate sql, List<Type> added)
      implements Unary {
    @Override
    public List<Type> types() {
      return Stream.concat(input.types().stream(), added.stream()).toList();
    }
  }

  /**
   * The result of one statement on the node's ClickHouse, whose {@link SqlTemplate.Input} is the
   * task's whole input.
   */
  record EngineQuery(PlanNode input, SqlTemplate sql, List<Type> types) implements Unary {}

  /**
   * A join that builds a table of its right side. Without keys, every pair of rows is a candidate.
   *
   * @param residual a further condition of a match, over the probe's columns and then the build's
   * @param outputs positions among the probe's columns and then the build's; one more stands for
   *     the mark
   */
  record HashJoin(
      JoinKind kind,
      PlanNode probe,
      PlanNode build,
      List<JoinKey> keys,
      @Nullable Expression residual,
      List<Integer> outputs,
      List<RuntimeFilter> runtimeFilters,
      List<Type> types)
      implements PlanNode {
    @Override
    public List<PlanNode> inputs() {
      return List.of(probe, build);
    }
  }

  /**
   * Two columns that match where they are equal: of the same type but for nullability, or integers
   * of any types that Int64 holds.
   */
  record JoinKey(int probe, int build, boolean nullsMatch) {}

  /**
   * The keys, then the calls, for each group. NULL keys are one group, as are all NaNs, and 0 with
   * -0. Without keys, each task gives exactly one row.
   *
   * @param partial whether a later phase merges these rows, so that a group may come out more than
   *     once
   */
  record Aggregate(PlanNode input, List<Integer> keys, List<AggregateCall> calls, boolean partial)
      implements Unary {
    @Override
    public List<Type> types() {
      return Stream.concat(
              keys.stream().map(input.types()::get), calls.stream().map(AggregateCall::type))
          .toList();
    }
  }

  /** The input's columns, then one for each call. */
  record Window(
      PlanNode input, List<Integer> partitionKeys, List<SortKey> order, List<WindowCall> calls)
      implements Unary {
    @Override
    public List<Type> types() {
      return Stream.concat(input.types().stream(), calls.stream().map(WindowCall::type)).toList();
    }
  }

  /** The task's rows in order; with a limit, only the first so many. */
  record Sort(PlanNode input, List<SortKey> order, @Nullable Long limit) implements Unary {}

  /**
   * At most {@code count} of the task's rows, after skipping {@code offset}. Then its input stops
   * early.
   */
  record Limit(PlanNode input, long offset, long count) implements Unary {}

  /**
   * The input's carried columns, then an element of each of some arrays or maps, which must be
   * equally long in each row.
   *
   * @param keepsEmpty whether a row without elements comes out once, with NULLs
   */
  record Unnest(
      PlanNode input,
      List<Integer> carried,
      List<Integer> arrays,
      boolean keepsEmpty,
      List<Type> types)
      implements Unary {}

  /**
   * The seed's rows, then the step's, again and again until it gives none. It runs in a stage of
   * one task, and no runtime filter is made or tested in the step.
   *
   * @param distinct whether a row that has come out before is dropped
   */
  record Recursion(PlanNode seed, PlanNode step, boolean distinct, List<Type> types)
      implements PlanNode {
    @Override
    public List<PlanNode> inputs() {
      return List.of(seed, step);
    }
  }

  /** In the step of the nearest {@link Recursion}, the rows of the round before. */
  record WorkingRows(List<Type> types) implements Leaf {}

  /** The rows of all inputs, which have these types but for nullability. */
  record UnionAll(List<PlanNode> inputs, List<Type> types) implements PlanNode {}
}
