package dev.weft.planner.desugar;

import dev.weft.block.error.ErrorCode;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Operator;
import dev.weft.sql.tree.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSelectKeyword;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** Desugars one SELECT, from its list to QUALIFY. DISTINCT ON and TOP belong with its ORDER BY. */
final class SelectDesugarer {

  private static final int MOST_GROUPING_SETS = 4_096;

  private final Desugarer all;

  SelectDesugarer(Desugarer all) {
    this.all = all;
  }

  static SqlSelect of(
      List<Term> items, @Nullable SqlNode from, boolean distinct, SourceLocation place) {
    SqlParserPos position = place.forCalcite();
    SqlNodeList keywords =
        new SqlNodeList(
            distinct ? List.of(SqlSelectKeyword.DISTINCT.symbol(position)) : List.of(), position);
    return new SqlSelect(
        position,
        keywords,
        new SqlNodeList(items, position),
        from,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null);
  }

  SqlSelect select(Query.Select written) {

    SourceLocation place = Desugarer.place(written);
    List<Term> items =
        CatalogIdioms.withoutAssignments(written.items().stream().map(this::item).toList());
    SqlSelect select =
        of(
            items,
            written.from() == null ? null : all.tables.from(written.from()),
            written.distinct() && written.distinctOn().isEmpty(),
            place);
    List<Term> conditions =
        all.terms(
            Stream.concat(Stream.ofNullable(written.prewhere()), Stream.ofNullable(written.where()))
                .toList());
    if (!conditions.isEmpty()) {
      select.setWhere(
          conditions.size() == 1 ? conditions.getFirst() : Term.call("and", place, conditions));
    }
    if (written.groupBy() != null) {
      select.setGroupBy(SqlNodeList.of(groupBy(written.groupBy())));
    }
    if (written.having() != null) {
      select.setHaving(all.term(written.having()));
    }
    if (written.qualify() != null) {
      select.setQualify(all.term(written.qualify()));
    }
    return select;
  }

  /** An entry of a select list, under its alias, its column's name or else its text. */
  Term item(Expression written) {
    Term value = all.term(written);
    if (value.form() instanceof Form.Aliased(String alias)) {
      return new Term(new Form.Item(alias, true), value.operands(), Desugarer.place(written));
    }
    String name =
        value.form() instanceof Form.Name(List<String> parts)
            ? parts.getLast()
            : written.span().text();
    return value.form() instanceof Form.Columns
        ? value
        : new Term(new Form.Item(name, false), List.of(value), Desugarer.place(written));
  }

  private Term groupBy(Query.GroupBy written) {

    Desugarer.refuse(written.withTotals() ? written : null, "WITH TOTALS");
    SourceLocation place = Desugarer.place(written);
    if (written.all()) {
      Desugarer.refuse(
          written.withRollup() || written.withCube() ? written : null,
          "GROUP BY ALL with ROLLUP or CUBE");
      return Term.leaf(new Form.GroupsOfItems(), place);
    }
    List<Term> keys = new ArrayList<>();
    List<List<Integer>> sets = List.of(List.of());
    for (Expression element : written.keys()) {
      sets = product(sets, groupingElement(element, keys), place);
    }
    if (written.withRollup() || written.withCube()) {
      if (sets.size() > 1 || written.keys().isEmpty()) {
        throw place.error(
            ErrorCode.SYNTAX_ERROR,
            "Syntax error: WITH ROLLUP and WITH CUBE follow a plain list of keys");
      }
      List<List<Integer>> each = sets.getFirst().stream().map(List::of).toList();
      sets = written.withCube() ? cube(each, place) : rollup(each);
    }
    return new Term(new Form.Groups(sets), keys, place);
  }

  /** The sets that one element stands for. Its expressions are added to the keys. */
  private List<List<Integer>> groupingElement(Expression element, List<Term> keys) {
    if (element instanceof Expression.Operation operation
        && operation.operator() == Operator.GROUPING_SETS) {
      return operation.operands().stream()
          .flatMap(set -> groupingElement(set, keys).stream())
          .toList();
    }
    if (element instanceof Expression.Call call && (call.is("ROLLUP") || call.is("CUBE"))) {
      List<List<Integer>> parts =
          call.arguments().stream().map(part -> plainSet(part, keys)).toList();
      return call.is("CUBE") ? cube(parts, Desugarer.place(call)) : rollup(parts);
    }
    return List.of(plainSet(element, keys));
  }

  private List<Integer> plainSet(Expression set, List<Term> keys) {
    int first = keys.size();
    Term key = all.term(set);
    keys.addAll(
        !(set instanceof Expression.Call) && key.calls("tuple") ? key.operands() : List.of(key));
    return IntStream.range(first, keys.size()).boxed().toList();
  }

  private static List<List<Integer>> rollup(List<List<Integer>> parts) {
    return IntStream.rangeClosed(0, parts.size())
        .mapToObj(
            dropped -> parts.stream().limit(parts.size() - dropped).flatMap(List::stream).toList())
        .toList();
  }

  private static List<List<Integer>> cube(List<List<Integer>> parts, SourceLocation place) {
    List<List<Integer>> sets = List.of(List.of());
    for (List<Integer> part : parts) {
      sets = product(sets, List.of(part, List.of()), place);
    }
    return sets;
  }

  private static List<List<Integer>> product(
      List<List<Integer>> left, List<List<Integer>> right, SourceLocation place) {
    if ((long) left.size() * right.size() > MOST_GROUPING_SETS) {
      throw place.error(
          ErrorCode.LIMIT_EXCEEDED,
          "A GROUP BY may have at most " + MOST_GROUPING_SETS + " grouping sets");
    }
    return left.stream()
        .flatMap(
            first ->
                right.stream()
                    .map(second -> Stream.concat(first.stream(), second.stream()).toList()))
        .toList();
  }
}
