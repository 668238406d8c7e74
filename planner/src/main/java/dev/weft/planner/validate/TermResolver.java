package dev.weft.planner.validate;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.Names;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/** Replaces the names in an expression by the columns that they mean in one of Calcite's scopes. */
final class TermResolver {
  /** What a name means in some clause, given the column of that name, if there is one. */
  interface Aliases {
    @Nullable Term choose(String name, @Nullable Term column, SourceLocation place);
  }

  private final QueryValidator validator;
  private final Sources sources;
  private final SqlValidatorScope scope;
  private final List<List<Sources.Source>> levels;
  private final Aliases aliases;
  private final Stars stars;

  /**
   * The expressions of WITH, by where they are written. All uses share one term, as those of an
   * alias do.
   */
  private final Map<Integer, Term> definitions;

  /** The parser shares terms, as BETWEEN does its left side, and so does the result. */
  private final IdentityHashMap<Term, Term> resolved = new IdentityHashMap<>();

  TermResolver(
      QueryValidator validator,
      Sources sources,
      SqlValidatorScope scope,
      Sources.@Nullable Clause from,
      Aliases aliases) {
    this.validator = validator;
    this.sources = sources;
    this.scope = scope;
    this.levels = sources.visibleFrom(scope);
    this.aliases = aliases;
    this.stars = new Stars(from, levels);
    this.definitions = new HashMap<>();
  }

  /** For another clause of the same SELECT. */
  TermResolver(TermResolver other, Aliases aliases) {
    this.validator = other.validator;
    this.sources = other.sources;
    this.scope = other.scope;
    this.levels = other.levels;
    this.aliases = aliases;
    this.stars = other.stars;
    this.definitions = other.definitions;
  }

  Term resolve(Term term) {
    Term result = resolved.get(term);
    if (result == null) {
      result =
          switch (term.form()) {
            case Form.Name(List<String> parts) -> name(parts, term.operands(), term.place());
            case Form.Aliased _ -> resolve(term.part(0));
            case Form.ParsedSubquery(Form.Use use, SqlNode query) ->
                new Term(
                    new Form.Subquery(use, validator.subquery(query, scope)),
                    operands(term),
                    term.place());
            case Form.Columns _ ->
                throw term.place()
                    .error(
                        ErrorCode.SYNTAX_ERROR,
                        "* can stand only in a select list, in count(*), or for another function's arguments");
            default -> term.operands().isEmpty() ? term : term.withOperands(operands(term));
          };
      resolved.put(term, result);
    }
    return result;
  }

  private List<Term> operands(Term term) {
    List<Term> operands = new ArrayList<>();
    for (Term operand : term.operands()) {
      if (operand.form() instanceof Form.Spread) {
        columnsOf(operand.part(0)).forEach(column -> operands.add(resolve(column.term())));
      } else {
        operands.add(resolve(operand));
      }
    }
    return operands;
  }

  List<Sources.Visible> columnsOf(Term columns) {
    return stars.expand(columns);
  }

  boolean hasColumn(String name, SourceLocation place) {
    return column(List.of(), name, place) != null;
  }

  /**
   * A column, after its table and database or not, and before the path into a tuple or JSON or not.
   *
   * @param named the expression that a WITH gives the first part, if any. Columns and aliases come
   *     before it
   */
  private Term name(List<String> parts, List<Term> named, SourceLocation place) {
    for (int qualifiers = Math.min(2, parts.size() - 1); qualifiers >= 0; qualifiers--) {
      // The columns of a Nested have dots in their names.
      for (int end = parts.size(); end > qualifiers; end--) {
        String name = String.join(".", parts.subList(qualifiers, end));
        Term found = column(parts.subList(0, qualifiers), name, place);
        if (end == 1) {
          found = aliases.choose(name, found, place);
          found = found == null && !named.isEmpty() ? definition(named.getFirst()) : found;
        }
        if (found != null) {
          for (String element : parts.subList(end, parts.size())) {
            found =
                sources.element(
                    Term.call(
                        "tupleElement",
                        place,
                        found,
                        Term.leaf(new Form.Literal(Value.of(element), Types.STRING), place)));
          }
          return found;
        }
      }
    }
    throw unknown(parts, place);
  }

  private Term definition(Term written) {
    Term term = definitions.get(written.place().offset());
    if (term == null) {
      term = resolve(written);
      definitions.put(written.place().offset(), term);
    }
    return term;
  }

  private @Nullable Term column(List<String> table, String name, SourceLocation place) {
    for (List<Sources.Source> level : levels) {
      List<Sources.Visible> candidates =
          named(table, level).stream().flatMap(source -> source.columns().stream()).toList();
      List<Term> found =
          Names.matches(name, candidates, Sources.Visible::name).stream()
              .map(
                  column ->
                      table.isEmpty()
                          ? sources.unqualified(column.term())
                          : sources.element(column.term()))
              .distinct()
              .toList();
      if (found.size() > 1) {
        return Term.leaf(new Form.Ambiguous(name), place);
      }
      if (found.size() == 1) {
        return new Term(found.getFirst().form(), found.getFirst().operands(), place);
      }
    }
    return null;
  }

  /** The sources that a qualifier, which may be empty, can mean. */
  static List<Sources.Source> named(List<String> table, List<Sources.Source> level) {
    if (table.isEmpty()) {
      return level;
    }
    return Names.matches(table.getLast(), level, source -> source.alias().getLast()).stream()
        .filter(
            source ->
                table.size() == 1
                    || (source.alias().size() == 2
                        && source.alias().getFirst().equalsIgnoreCase(table.getFirst())))
        .toList();
  }

  private WeftException unknown(List<String> parts, SourceLocation place) {
    List<String> known =
        levels.stream()
            .flatMap(List::stream)
            .flatMap(
                source ->
                    source.columns().stream()
                        .map(
                            column ->
                                (parts.size() == 1 ? "" : source.alias().getLast() + ".")
                                    + column.name()))
            .toList();
    String name = String.join(".", parts);
    return place.error(
        ErrorCode.UNKNOWN_IDENTIFIER, "Unknown column " + name + Names.suggestion(name, known));
  }
}
