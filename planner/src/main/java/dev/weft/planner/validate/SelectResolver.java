package dev.weft.planner.validate;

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
import java.util.List;
import java.util.Objects;
import java.util.Optional;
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
  }

  private final SqlSelect select;
  private final Sources.@Nullable Clause from;
  private final List<Output> outputs = new ArrayList<>();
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
    this.beforeGrouping = new TermResolver(validator, sources, scope, this::columnFirst);
    this.afterGrouping = new TermResolver(validator, sources, scope, this::either);
  }

  Query.Select resolve() {
    select.getSelectList().forEach(item -> addOutputs((Term) item));
    List<Term> items = outputs.stream().map(this::termOf).toList();
    SqlNodeList group = select.getGroup();
    Term groups = group == null ? null : (Term) group.getFirst();
    List<Term> order = new ArrayList<>();
    Term limitBy = null;
    for (SqlNode node : Objects.requireNonNullElse(select.getOrderList(), SqlNodeList.EMPTY)) {
      Term key =
          ((Term) node).withOperands(((Term) node).operands().stream().map(this::sortKey).toList());
      if (key.form() instanceof Form.LimitBy) {
        limitBy = key;
      } else {
        order.add(key);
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
        select.getOffset() instanceof SqlLiteral offset ? offset.longValue(true) : 0,
        select.getFetch() instanceof SqlLiteral limit ? limit.longValue(true) : Long.MAX_VALUE);
  }

  private void addOutputs(Term item) {
    if (item.form() instanceof Form.Item(String name, boolean aliased)) {
      outputs.add(new Output(name, aliased, item.part(0), null));
      return;
    }
    if (from == null) {
      throw item.place().error(ErrorCode.SYNTAX_ERROR, "SELECT * needs a FROM clause");
    }
    List<String> table = ((Form.Star) item.form()).table();
    for (Sources.Visible column :
        table.isEmpty() ? from.columns() : beforeGrouping.columnsOf(table, item.place())) {
      outputs.add(
          new Output(
              column.name(),
              false,
              item,
              new Term(column.term().form(), column.term().operands(), item.place())));
    }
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
    return alias == null ? column : alias;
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
    List<Output> found =
        Names.matches(
            name,
            outputs.stream().filter(output -> !output.resolving).toList(),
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
