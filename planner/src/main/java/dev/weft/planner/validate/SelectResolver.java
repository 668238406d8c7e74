package dev.weft.planner.validate;

import com.google.common.graph.Traverser;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.catalog.Names;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.Query;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/**
 * Resolves the clauses of one SELECT: stars, ordinals and aliases. A column comes before an alias
 * of the same name, except as a whole ORDER BY key, and after grouping where the column is not
 * grouped by.
 */
final class SelectResolver {
  /**
   * An entry of the select list, resolved when first needed, since any entry may use another's
   * alias.
   */
  private static final class Output {
    final String name;
    final boolean aliased;
    final Term written;
    @Nullable Term resolved;
    boolean resolving;

    Output(String name, boolean aliased, Term written, @Nullable Term resolved) {
      this.name = name;
      this.aliased = aliased;
      this.written = written;
      this.resolved = resolved;
    }

    /**
     * Such an entry defines no name, and must not hide an outer WITH's from the expressions there.
     */
    boolean isNameOfWith() {
      return !aliased
          && written.form() instanceof Form.Name(List<String> parts)
          && parts.size() == 1
          && !written.operands().isEmpty();
    }
  }

  private final SqlSelect select;
  private final Sources.@Nullable Clause from;
  private final List<Output> outputs = new ArrayList<>();

  /** The aliases inside expressions. They come after columns and outputs in every clause. */
  private final List<Output> innerAliases = new ArrayList<>();

  private final TermResolver beforeGrouping;
  private final TermResolver afterGrouping;

  SelectResolver(
      QueryValidator validator,
      Sources sources,
      SqlValidatorScope scope,
      SqlSelect select,
      Sources.@Nullable Clause from) {
    this.select = select;
    this.from = from;
    this.beforeGrouping = new TermResolver(validator, sources, scope, from, this::columnFirst);
    this.afterGrouping = new TermResolver(beforeGrouping, this::either);
  }

  Query.Select resolve() {
    findInnerAliases();
    select.getSelectList().forEach(item -> addOutputs((Term) item));
    if (outputs.isEmpty()) {
      throw ((Term) select.getSelectList().getFirst())
          .place()
          .error(ErrorCode.BAD_ARGUMENTS, "The select list has no column left");
    }
    List<Term> items = outputs.stream().map(this::termOf).toList();
    SqlNodeList group = select.getGroup();
    Term groups = group == null ? null : (Term) group.getFirst();
    List<Term> order = new ArrayList<>();
    Term limitBy = null;
    Query.Fill fill = null;
    boolean withTies = false;
    List<Term> clauses =
        Objects.requireNonNullElse(select.getOrderList(), SqlNodeList.EMPTY).stream()
            .map(Term.class::cast)
            .toList();
    for (Term clause : clauses) {
      switch (clause.form()) {
        case Form.LimitBy _ ->
            limitBy =
                clause.withOperands(
                    clause.operands().stream().flatMap(key -> sortKeys(key).stream()).toList());
        case Form.WithTies _ -> withTies = true;
        case Form.Fill written ->
            fill =
                fill(
                    written,
                    clause,
                    order.size()
                        == clauses.stream()
                            .filter(key -> key.form() instanceof Form.Order)
                            .count());
        default ->
            sortKeys(clause.part(0)).forEach(key -> order.add(clause.withOperands(List.of(key))));
      }
    }
    return new Query.Select(
        outputs.stream().map(output -> output.name).toList(),
        items,
        select.isDistinct(),
        from == null ? null : from.from(),
        clause(select.getWhere(), beforeGrouping),
        groups == null
            ? null
            : groups.withOperands(groups.operands().stream().map(this::groupKey).toList()),
        clause(select.getHaving(), afterGrouping),
        clause(select.getQualify(), afterGrouping),
        order,
        limitBy,
        fill,
        select.getOffset() instanceof SqlLiteral offset ? offset.longValue(true) : 0,
        select.getFetch() instanceof SqlLiteral limit ? limit.longValue(true) : Long.MAX_VALUE,
        withTies);
  }

  private void addOutputs(Term item) {
    if (item.form() instanceof Form.Item(String name, boolean aliased)) {
      outputs.add(new Output(name, aliased, item.part(0), null));
      return;
    }
    boolean plain = item.form() instanceof Form.Star;
    for (Sources.Visible column : beforeGrouping.columnsOf(item)) {
      outputs.add(
          new Output(
              column.name(),
              !plain && !(column.term().form() instanceof Form.Column),
              column.term(),
              plain ? column.term() : null));
    }
  }

  private void findInnerAliases() {
    List<Term> clauses =
        Stream.of(
                select.getSelectList(),
                select.getWhere(),
                select.getGroup(),
                select.getHaving(),
                select.getQualify(),
                select.getOrderList())
            .filter(Objects::nonNull)
            .flatMap(
                clause -> clause instanceof SqlNodeList list ? list.stream() : Stream.of(clause))
            .map(Term.class::cast)
            .toList();
    // One in a WITH or a named window is there once for each use.
    Set<Map.Entry<String, Integer>> definitions = new HashSet<>();
    for (Term term : Traverser.forGraph(Term::operands).breadthFirst(clauses)) {
      if (term.form() instanceof Form.Aliased(String name)
          && definitions.add(Map.entry(name, term.place().offset()))) {
        innerAliases.add(new Output(name, true, term.part(0), null));
      }
    }
  }

  private Query.Fill fill(Form.Fill written, Term clause, boolean keysAsWritten) {
    if (!keysAsWritten) {
      throw clause
          .place()
          .error(ErrorCode.BAD_ARGUMENTS, "WITH FILL needs a key of its own, and not ALL");
    }
    Map<Query.Fill.Clause, Term> values = new EnumMap<>(Query.Fill.Clause.class);
    written
        .clauses()
        .forEach(word -> values.put(word, afterGrouping.resolve(clause.part(values.size()))));
    List<String> names = written.interpolated();
    List<Output> copied =
        names == null
            ? List.of()
            : names.isEmpty()
                ? outputs
                : names.stream()
                    .flatMap(name -> interpolated(name, clause.place()).stream())
                    .toList();
    return new Query.Fill(
        written.key(), values, copied.stream().map(outputs::indexOf).toList(), clause.place());
  }

  private List<Output> interpolated(String name, SourceLocation place) {
    List<Output> found = Names.matches(name, outputs, output -> output.name);
    if (found.isEmpty()) {
      throw place.error(
          ErrorCode.UNKNOWN_IDENTIFIER,
          "INTERPOLATE names " + name + ", which is not in the select list");
    }
    return found;
  }

  private Term termOf(Output output) {
    if (output.resolved == null) {
      output.resolving = true;
      output.resolved = beforeGrouping.resolve(output.written);
      output.resolving = false;
    }
    return output.resolved;
  }

  private static @Nullable Term clause(@Nullable SqlNode node, TermResolver resolver) {
    return node == null ? null : resolver.resolve((Term) node);
  }

  private Term groupKey(Term key) {
    return ordinal(key).orElseGet(() -> beforeGrouping.resolve(key));
  }

  /** ALL stands for the select list, unless something has that name. */
  private List<Term> sortKeys(Term key) {
    boolean every =
        key.form() instanceof Form.Name(List<String> parts)
            && parts.size() == 1
            && parts.getFirst().equalsIgnoreCase("ALL")
            && key.operands().isEmpty()
            && columnFirst(parts.getFirst(), null, key.place()) == null
            && !beforeGrouping.hasColumn(parts.getFirst(), key.place());
    return every ? outputs.stream().map(this::termOf).toList() : List.of(sortKey(key));
  }

  private Term sortKey(Term key) {
    Term output =
        key.form() instanceof Form.Name(List<String> parts) && parts.size() == 1
            ? output(parts.getFirst(), key.place())
            : null;
    return output != null ? output : ordinal(key).orElseGet(() -> afterGrouping.resolve(key));
  }

  private Optional<Term> ordinal(Term key) {
    if (!(key.form() instanceof Form.Literal(Value.Whole(BigInteger number), Type.Int _))) {
      return Optional.empty();
    }
    if (number.signum() <= 0 || number.compareTo(BigInteger.valueOf(outputs.size())) > 0) {
      throw key.place()
          .error(ErrorCode.BAD_ARGUMENTS, "The select list has no item number " + number);
    }
    return Optional.of(termOf(outputs.get(number.intValue() - 1)));
  }

  private @Nullable Term columnFirst(String name, @Nullable Term column, SourceLocation place) {
    if (column != null && !(column.form() instanceof Form.Ambiguous)) {
      return column;
    }
    Term alias =
        outputs.stream().anyMatch(output -> output.resolving) && column != null
            ? null
            : output(name, place);
    return alias != null ? alias : column != null ? column : named(name, innerAliases, place);
  }

  private @Nullable Term either(String name, @Nullable Term column, SourceLocation place) {
    boolean aliased =
        outputs.stream().anyMatch(output -> output.aliased && output.name.equalsIgnoreCase(name));
    Term alias = aliased ? output(name, place) : null;
    return column == null || alias == null || column.form() instanceof Form.Ambiguous
        ? columnFirst(name, column, place)
        : new Term(new Form.ColumnOrAlias(), List.of(column, alias), place);
  }

  /** The entry of the select list that has this name. Several may, if they are the same column. */
  private @Nullable Term output(String name, SourceLocation place) {
    return named(name, outputs, place);
  }

  private @Nullable Term named(String name, List<Output> candidates, SourceLocation place) {
    List<Output> found =
        Names.matches(
            name,
            candidates.stream()
                .filter(output -> !output.resolving && !output.isNameOfWith())
                .toList(),
            output -> output.name);
    List<Term> terms = found.stream().map(this::termOf).toList();
    if (terms.size() > 1
        && !terms.stream()
            .allMatch(
                term ->
                    term.form() instanceof Form.Column
                        && term.form().equals(terms.getFirst().form()))) {
      return Term.leaf(new Form.Ambiguous(name), place);
    }
    return terms.isEmpty() ? null : terms.getFirst();
  }
}
