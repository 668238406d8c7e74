package dev.weft.planner.desugar;

import com.google.common.base.Enums;
import dev.weft.block.error.ErrorCode;
import dev.weft.planner.outside.TableFunctions;
import dev.weft.planner.resolved.From;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.TableExpression;
import dev.weft.sql.tree.TableExpression.Join;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** Desugars tables and joins. */
final class FromDesugarer {

  private final Desugarer all;

  FromDesugarer(Desugarer all) {
    this.all = all;
  }

  static List<SqlNode> identifiers(List<? extends Expression> names) {
    return names.stream()
        .<SqlNode>map(
            name ->
                new SqlIdentifier(
                    name.simpleName().orElseThrow(() -> Desugarer.expected(name, "a name")),
                    Desugarer.place(name).forCalcite()))
        .toList();
  }

  SqlNode from(TableExpression written) {
    return switch (written) {
      case TableExpression.Item item -> item(item);
      case TableExpression.Joins joins -> joins(joins);
    };
  }

  /**
   * A comma joins as CROSS JOIN does, from the left, so that a later ON sees every table before it.
   */
  private SqlNode joins(TableExpression.Joins joins) {
    SqlNode left = from(joins.first());
    List<TableExpression.Step> steps = joins.steps();
    for (int index = 0; index < steps.size(); index++) {
      if (steps.get(index) instanceof Join comma && comma.kind() == Join.Kind.COMMA) {
        SqlNode right = from(comma.right());
        for (int last = lastBoundToComma(steps, index); index < last; ) {
          right = step(right, steps.get(++index));
        }
        left = join(Desugarer.place(comma), left, JoinType.INNER, false, right, null);
      } else {
        left = step(left, steps.get(index));
      }
    }
    return left;
  }

  /**
   * A RIGHT, FULL or NATURAL join, or one with USING, gives the standard's rows only if it binds to
   * the table after the comma alone.
   */
  private static int lastBoundToComma(List<TableExpression.Step> steps, int comma) {
    int last = comma;
    for (int index = comma + 1; index < steps.size(); index++) {
      if (steps.get(index) instanceof Join join) {
        if (join.kind() == Join.Kind.COMMA) {
          break;
        }
        last =
            join.kind() == Join.Kind.RIGHT
                    || join.kind() == Join.Kind.FULL
                    || join.natural()
                    || !join.using().isEmpty()
                ? index
                : last;
      }
    }
    return last;
  }

  private SqlNode step(SqlNode left, TableExpression.Step step) {
    SourceLocation place = Desugarer.place(step);
    return switch (step) {
      case TableExpression.ArrayJoin(_, boolean keepsEmpty, List<Expression> items) -> {
        SqlSelect arrays =
            SelectDesugarer.of(items.stream().map(all.selects::item).toList(), null, false, place);
        yield new ArrayJoin(
            left,
            arrays,
            aliased(
                SqlStdOperatorTable.LATERAL.createCall(place.forCalcite(), arrays),
                unnamed(place),
                List.of(),
                place),
            keepsEmpty,
            place.forCalcite());
      }
      case Join join -> {
        From.Strictness strictness = strictness(join);
        SqlNode right = from(join.right());
        SqlNode condition =
            join.on() != null
                ? all.term(join.on())
                : join.using().isEmpty()
                    ? null
                    : new SqlNodeList(identifiers(join.using()), place.forCalcite());
        SqlJoin joined =
            join(
                place,
                left,
                JoinType.valueOf(join.kind().name()),
                join.natural(),
                right,
                condition);
        yield strictness == null ? joined : new MatchingJoin(joined, strictness);
      }
    };
  }

  /** Null for an ordinary join. */
  private static From.@Nullable Strictness strictness(Join join) {
    String word = join.strictness();
    if (word == null) {
      return null;
    }
    From.Strictness strictness =
        Enums.getIfPresent(From.Strictness.class, word)
            .toJavaUtil()
            .orElseThrow(() -> Desugarer.unsupported(join.span(), word + " JOIN"));
    Desugarer.refuse(
        join.kind() == Join.Kind.FULL
                || (join.kind() == Join.Kind.RIGHT && strictness == From.Strictness.ASOF)
            ? join
            : null,
        join.kind() + " " + word + " JOIN");
    Desugarer.refuse(
        join.on() == null && join.using().isEmpty() ? join : null,
        word + " JOIN without ON or USING");
    return strictness;
  }

  private static SqlJoin join(
      SourceLocation place,
      SqlNode left,
      JoinType type,
      boolean natural,
      SqlNode right,
      @Nullable SqlNode condition) {
    SqlParserPos position = place.forCalcite();
    JoinConditionType conditionType =
        condition == null
            ? JoinConditionType.NONE
            : condition instanceof Term ? JoinConditionType.ON : JoinConditionType.USING;
    return new SqlJoin(
        position,
        left,
        SqlLiteral.createBoolean(natural, position),
        type.symbol(position),
        right,
        conditionType.symbol(position),
        condition);
  }

  private SqlNode item(TableExpression.Item item) {

    SourceLocation place = Desugarer.place(item);
    if ((item.merged() || item.sample() != null) && !(item.source() instanceof Expression.Name)) {
      throw place.error(
          ErrorCode.BAD_ARGUMENTS,
          (item.merged() ? "FINAL" : "SAMPLE")
              + " must follow a table, not a subquery or a function");
    }
    SqlNode source =
        switch (item.source()) {
          case Expression.Name(_, List<String> parts) ->
              new TableName(
                  parts.size() > 1 ? parts : List.of(all.queries.commonTableOr(parts.getFirst())),
                  item.merged(),
                  item.sample() == null ? "" : Samples.clause(item.sample()),
                  place);
          case Expression.Call call ->
              all.generators.query(call).orElseGet(() -> outside(call, place));
          case Expression.Subquery(_, Query query) ->
              item.lateral()
                  ? SqlStdOperatorTable.LATERAL.createCall(
                      place.forCalcite(), all.queries.query(query))
                  : all.queries.query(query);
        };
    return item.alias() != null
        ? aliased(source, item.alias(), item.columns(), place)
        : source instanceof TableName ? source : aliased(source, unnamed(place), List.of(), place);
  }

  private TableName outside(Expression.Call call, SourceLocation place) {
    return new TableName(
        List.of(
            TableFunctions.DATABASE,
            all.functions
                .add(call)
                .orElseThrow(
                    () -> Desugarer.unsupported(call.span(), "The table function " + call.name()))),
        false,
        "",
        place);
  }

  /** An alias that nobody writes without quotes. */
  private static String unnamed(SourceLocation place) {
    return " " + place.offset();
  }

  private static SqlNode aliased(
      SqlNode table, String alias, List<Expression.Name> columns, SourceLocation place) {
    return new SqlBasicCall(
        SqlStdOperatorTable.AS,
        Stream.concat(
                Stream.of(table, new SqlIdentifier(alias, place.forCalcite())),
                identifiers(columns).stream())
            .toList(),
        table.getParserPosition());
  }
}
