package dev.weft.planner.resolved;

import dev.weft.block.Field;
import dev.weft.catalog.View;
import dev.weft.sql.Dialect;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A validated query. No name is left in it but those of functions and of its result's columns. */
public sealed interface Query {
  List<String> names();

  /**
   * One SELECT.
   *
   * @param groups a {@link Form.Groups} or {@link Form.GroupsOfItems}
   * @param order {@link Form.Order} terms
   * @param limitBy a {@link Form.LimitBy}
   * @param limit {@link Long#MAX_VALUE} for none
   */
  record Select(
      List<String> names,
      List<Term> items,
      boolean distinct,
      @Nullable From from,
      @Nullable Term where,
      @Nullable Term groups,
      @Nullable Term having,
      @Nullable Term qualify,
      List<Term> order,
      @Nullable Term limitBy,
      @Nullable Fill fill,
      long offset,
      long limit,
      boolean withTies)
      implements Query {}

  /**
   * WITH FILL.
   *
   * @param key the index of its sort key
   * @param interpolated the indexes of the items that a new row copies from the row before it
   */
  record Fill(
      int key, Map<Clause, Term> clauses, List<Integer> interpolated, SourceLocation place) {
    public enum Clause {
      FROM,
      TO,
      STEP,
      STALENESS
    }
  }

  /** The rows of a table function that reads nothing but its arguments. */
  record Generated(Kind kind, List<Term> arguments, List<Field> columns, SourceLocation place)
      implements Query {
    public enum Kind {
      NUMBERS,
      ZEROS,
      SERIES,
      PRIMES,
      RANDOM,
      NO_ROWS
    }

    @Override
    public List<String> names() {
      return columns.stream().map(Field::name).toList();
    }
  }

  record SetOperation(Operator operator, boolean all, Query left, Query right, SourceLocation place)
      implements Query {
    @Override
    public List<String> names() {
      return left.names();
    }
  }

  /**
   * A CTE whose step reads, as {@link From.WorkingRows} of this id, the rows of the round before.
   */
  record Recursive(int id, boolean all, Query seed, Query step, SourceLocation place)
      implements Query {
    @Override
    public List<String> names() {
      return seed.names();
    }
  }

  /** A view's query, whose functions mean what they did in the dialect that it was written in. */
  record Written(Query query, Dialect dialect) implements Query {
    @Override
    public List<String> names() {
      return query.names();
    }
  }

  /** A view in the dialect {@code clickhouse}, which has a front end of its own. */
  record Foreign(View view) implements Query {
    @Override
    public List<String> names() {
      return view.columns().stream().map(Field::name).toList();
    }
  }

  enum Operator {
    UNION,
    INTERSECT,
    EXCEPT
  }
}
