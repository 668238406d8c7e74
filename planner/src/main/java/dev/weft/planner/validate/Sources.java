package dev.weft.planner.validate;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.type.Value;
import dev.weft.catalog.Names;
import dev.weft.catalog.TableColumn;
import dev.weft.plan.physical.JoinKind;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.From;
import dev.weft.planner.resolved.Query;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.validate.DelegatingScope;
import org.apache.calcite.sql.validate.ListScope;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/** The FROM items behind Calcite's namespaces, and the columns that USING has merged. */
final class Sources {
  /** A column that {@code *} stands for. */
  record Visible(String name, Term term) {}

  /** A table or a subquery. Its alias is one name, or a table's database and name. */
  record Source(List<String> alias, List<Visible> columns, List<Visible> starred) {}

  /** A FROM clause or a part of one: its sources, and its columns in the order of {@code *}. */
  record Clause(From from, List<Source> sources, List<Visible> columns) {}

  /** A column, and perhaps the names of the fields that lead into it. */
  private record FieldPath(Form column, List<String> fields) {
    static Optional<FieldPath> of(Term term) {
      if (term.calls("tupleElement")
          && term.operands().size() == 2
          && term.part(1).form() instanceof Form.Literal(Value.Bytes field, _)) {
        return of(term.part(0))
            .map(
                path ->
                    new FieldPath(
                        path.column,
                        Stream.concat(path.fields.stream(), Stream.of(field.toString())).toList()));
      }
      return term.form() instanceof Form.Column
          ? Optional.of(new FieldPath(term.form(), List.of()))
          : Optional.empty();
    }
  }

  /** The elements that have taken their arrays' places. */
  private final Map<FieldPath, Term> unnested = new HashMap<>();

  private final IdentityHashMap<SqlValidatorNamespace, Source> byNamespace =
      new IdentityHashMap<>();
  private final IdentityHashMap<Term, Term> mergedInto = new IdentityHashMap<>();

  Clause add(
      SqlValidatorNamespace namespace,
      int id,
      List<String> alias,
      List<String> names,
      From from,
      SourceLocation place) {
    List<Visible> columns = new ArrayList<>();
    List<Visible> starred = new ArrayList<>();
    for (String name : names) {
      int index = columns.size();
      columns.add(new Visible(name, Term.leaf(new Form.Column(id, index, name), place)));
      TableColumn.Kind kind =
          from instanceof From.Stored stored
              ? stored.columns().get(index).kind()
              : TableColumn.Kind.ORDINARY;
      if (kind == TableColumn.Kind.ORDINARY || kind == TableColumn.Kind.DEFAULT) {
        starred.add(columns.getLast());
      }
    }
    Source source = new Source(alias, columns, starred);
    byNamespace.put(namespace, source);
    return new Clause(from, List.of(source), starred);
  }

  /** The sources that a scope sees: its own query's, then those of each query around it. */
  List<List<Source>> visibleFrom(SqlValidatorScope scope) {
    List<List<Source>> levels = new ArrayList<>();
    for (SqlValidatorScope level = scope;
        level instanceof DelegatingScope nested;
        level = nested.getParent()) {
      if (level instanceof ListScope list) {
        levels.add(
            list.getChildren().stream().map(byNamespace::get).filter(Objects::nonNull).toList());
      }
    }
    return levels;
  }

  /** What a column's name means without a table before it. */
  Term unqualified(Term column) {
    Term merged =
        mergedInto.getOrDefault(column, unnested.get(new FieldPath(column.form(), List.of())));
    return merged == null ? column : unqualified(merged);
  }

  static Clause join(
      JoinKind kind, Clause left, Clause right, @Nullable Term condition, SourceLocation place) {
    for (Source source : right.sources()) {
      if (left.sources().stream().anyMatch(other -> other.alias().equals(source.alias()))) {
        throw place.error(
            ErrorCode.AMBIGUOUS_IDENTIFIER,
            "Two tables in FROM are named " + source.alias().getLast() + "; give one an alias");
      }
    }
    return new Clause(
        new From.Joined(kind, left.from(), right.from(), condition),
        Stream.concat(left.sources().stream(), right.sources().stream()).toList(),
        Stream.concat(left.columns().stream(), right.columns().stream()).toList());
  }

  static List<String> commonNames(Clause left, Clause right) {
    return left.columns().stream()
        .map(Visible::name)
        .filter(name -> !Names.matches(name, right.columns(), Visible::name).isEmpty())
        .toList();
  }

  /** The condition of USING. {@code last} is the comparison of its last columns. */
  static Term usingCondition(
      Clause left, Clause right, List<String> names, String last, SourceLocation place) {
    return Term.call(
        "and",
        place,
        IntStream.range(0, names.size())
            .mapToObj(
                index ->
                    Term.call(
                        index == names.size() - 1 ? last : "equals",
                        place,
                        only(names.get(index), left, place).term(),
                        only(names.get(index), right, place).term()))
            .toList());
  }

  /** Takes a side's columns out of scope. */
  void hide(Clause side) {
    byNamespace.values().removeAll(side.sources());
  }

  Clause joinUsing(
      JoinKind kind, Clause left, Clause right, List<String> names, SourceLocation place) {
    Clause joined =
        join(
            kind,
            left,
            right,
            names.isEmpty() ? null : usingCondition(left, right, names, "equals", place),
            place);
    List<Visible> columns = new ArrayList<>();
    for (String name : names) {
      Visible first = only(name, left, place);
      Term second = only(name, right, place).term();

      Term kept = kind == JoinKind.RIGHT ? second : first.term();
      Term merged =
          kind == JoinKind.FULL
              ? Term.call("coalesce", place, kept, second)
              : kept.withOperands(kept.operands());
      mergedInto.put(first.term(), merged);
      mergedInto.put(second, merged);
      columns.add(new Visible(first.name(), merged));
    }
    joined.columns().stream()
        .filter(column -> !mergedInto.containsKey(column.term()))
        .forEach(columns::add);
    return new Clause(joined.from(), joined.sources(), columns);
  }

  /** The element that has taken the place of a column or a field in it; or else the term itself. */
  Term element(Term term) {
    return FieldPath.of(term)
        .map(unnested::get)
        .map(element -> element(Term.leaf(element.form(), term.place())))
        .orElse(term);
  }

  /**
   * An element without an alias takes its array's place, however the array is named later. An alias
   * hides only the unqualified name of a column.
   */
  Clause joinArrays(Clause left, Clause elements, List<Term> items, boolean keepsEmpty) {
    From.Derived derived = (From.Derived) elements.from();
    List<Term> arrays = ((Query.Select) derived.query()).items();
    List<Visible> columns = new ArrayList<>(left.columns());
    List<Visible> named = new ArrayList<>();
    for (int index = 0; index < items.size(); index++) {
      Visible element = elements.columns().get(index);
      Optional<FieldPath> path = FieldPath.of(arrays.get(index));
      if (items.get(index).form() instanceof Form.Item item
          && !item.aliased()
          && path.isPresent()) {
        unnested.put(path.get(), element.term());
        columns.replaceAll(
            column ->
                FieldPath.of(column.term()).equals(path)
                    ? new Visible(column.name(), element.term())
                    : column);
        continue;
      }
      named.add(element);
      for (Visible hidden : Names.matches(element.name(), columns, Visible::name)) {
        mergedInto.put(hidden.term(), element.term());
        columns.set(columns.indexOf(hidden), element);
      }
    }
    Source all = elements.sources().getFirst();
    Source source = new Source(all.alias(), named, named);
    byNamespace.replaceAll((_, each) -> each.equals(all) ? source : each);
    return new Clause(
        new From.Unnested(left.from(), derived.id(), arrays, keepsEmpty),
        Stream.concat(left.sources().stream(), Stream.of(source)).toList(),
        columns);
  }

  private static Visible only(String name, Clause side, SourceLocation place) {
    List<Visible> found = Names.matches(name, side.columns(), Visible::name);
    if (found.isEmpty()) {
      // A star leaves out MATERIALIZED and ALIAS columns.
      found =
          Names.matches(
              name,
              side.sources().stream().flatMap(source -> source.columns().stream()).toList(),
              Visible::name);
    }
    if (found.size() != 1) {
      throw place.error(
          found.isEmpty() ? ErrorCode.UNKNOWN_IDENTIFIER : ErrorCode.AMBIGUOUS_IDENTIFIER,
          "The column " + name + " must be on each side of the join exactly once");
    }
    return found.getFirst();
  }
}
