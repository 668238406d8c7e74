package dev.weft.planner.desugar;

import com.google.common.graph.Traverser;
import dev.weft.block.error.ErrorCode;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import dev.weft.sql.tree.Expression;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What MySQL's drivers write when they read information_schema. Elsewhere it would need a meaning
 * that Weft lacks, so it is refused.
 */
final class CatalogIdioms {
  private static final String ASSIGN = ":=";

  /** Each use of a variable repeats its expression, so a chain of them grows exponentially. */
  private static final int MOST_REPEATED_TERMS = 100_000;

  /** By name. Empty if the variable would have its value from an earlier row. */
  private final Map<String, Optional<Term>> values = new HashMap<>();

  private int repeatedTerms;

  private CatalogIdioms() {}

  static Term variable(Expression.Variable written, Desugarer all) {
    SourceLocation place = Desugarer.place(written);
    Term variable = Term.leaf(new Form.SystemVariable(written.name()), place);
    if (written.assigned() == null) {
      return variable;
    }
    Desugarer.refuse(all.readsCatalog() ? null : written, "Assigning a variable inside a query");
    return Term.call(ASSIGN, place, variable, all.term(written.assigned()));
  }

  /**
   * A select list in which each variable that an earlier item assigns has become its expression.
   */
  static List<Term> withoutAssignments(List<Term> items) {
    CatalogIdioms row = new CatalogIdioms();
    items.forEach(row::forgetAssignedIn);
    return row.values.isEmpty() ? items : items.stream().map(row::item).toList();
  }

  private Term item(Term item) {
    Set<String> assigned = forgetAssignedIn(item);
    Term plain = inlined(item);
    assigned.stream()
        .collect(Collectors.toMap(name -> name, name -> valueAfter(item, name)))
        .forEach(values::put);
    return plain;
  }

  private Set<String> forgetAssignedIn(Term item) {
    Set<String> assigned = new HashSet<>();
    for (Term term : Traverser.forGraph(Term::operands).breadthFirst(item)) {
      if (isAssignment(term)) {
        assigned.add(name(term.part(0)));
      }
    }
    assigned.forEach(name -> values.put(name, Optional.empty()));
    return assigned;
  }

  private Term inlined(Term term) {
    count(term);
    if (isAssignment(term)) {
      return inlined(term.part(1));
    }
    Optional<Term> value = values.get(name(term));
    if (value != null) {
      return inlined(
          value.orElseThrow(
              () ->
                  term.place()
                      .error(
                          ErrorCode.NOT_IMPLEMENTED,
                          "The variable "
                              + name(term)
                              + " would carry a value from one row to the next")));
    }
    return term.withOperands(term.operands().stream().map(this::inlined).toList());
  }

  /** Empty unless every way through the term assigns the variable. */
  private Optional<Term> valueAfter(Term term, String name) {
    if (isAssignment(term) && name(term.part(0)).equals(name)) {
      return Optional.of(inlined(term.part(1)));
    }
    if (term.form() instanceof Form.Item
        || term.form() instanceof Form.Cast
        || term.calls("cast as signed")
        || term.calls("cast as unsigned")) {
      return valueAfter(term.part(0), name);
    }
    if (!term.calls("multiIf") && !term.calls("if")) {
      return Optional.empty();
    }
    List<Term> parts = new ArrayList<>();
    for (Term part : term.operands()) {
      boolean isTest = parts.size() % 2 == 0 && parts.size() + 1 < term.operands().size();
      Optional<Term> value = isTest ? Optional.of(inlined(part)) : valueAfter(part, name);
      if (value.isEmpty()) {
        return value;
      }
      parts.add(value.get());
    }
    return Optional.of(term.withOperands(parts));
  }

  private void count(Term term) {
    if (++repeatedTerms > MOST_REPEATED_TERMS) {
      throw term.place()
          .error(
              ErrorCode.LIMIT_EXCEEDED,
              "The variables of a select list stand for too long an expression");
    }
  }

  private static boolean isAssignment(Term term) {
    return term.calls(ASSIGN) && term.operands().size() == 2 && !name(term.part(0)).isEmpty();
  }

  private static String name(Term term) {
    return term.form() instanceof Form.SystemVariable(String name)
        ? name.toLowerCase(Locale.ROOT)
        : "";
  }
}
