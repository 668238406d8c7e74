package dev.weft.planner.validate;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.Names;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import java.util.IdentityHashMap;
import java.util.List;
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

  /** The parser shares terms, as BETWEEN does its left side, and so does the result. */
  private final IdentityHashMap<Term, Term> resolved = new IdentityHashMap<>();

  TermResolver(QueryValidator validator, Sources sources, SqlValidatorScope scope) {
    this(validator, sources, scope, (_, column, _) -> column);
  }

  TermResolver(
      QueryValidator validator, Sources sources, SqlValidatorScope scope, Aliases aliases) {
    this.validator = validator;
    this.sources = sources;
    this.scope = scope;
    this.levels = sources.visibleFrom(scope);
    this.aliases = aliases;
  }

  Term resolve(Term term) {
    Term result = resolved.get(term);
    if (result == null) {
      List<Term> operands = term.operands().stream().map(this::resolve).toList();
      result =
          switch (term.form()) {
            case Form.Name(List<String> parts) -> name(parts, term.place());
            case Form.ParsedSubquery(Form.Use use, SqlNode query) ->
                new Term(
                    new Form.Subquery(use, validator.subquery(query, scope)),
                    operands,
                    term.place());
            case Form.Star _ ->
                throw term.place()
                    .error(
                        ErrorCode.SYNTAX_ERROR,
                        "* can stand only in a select list, or in count(*)");
            default -> operands.isEmpty() ? term : term.withOperands(operands);
          };
      resolved.put(term, result);
    }
    return result;
  }

  List<Sources.Visible> columnsOf(List<String> table, SourceLocation place) {
    return levels.stream()
        .flatMap(level -> named(table, level).stream())
        .findFirst()
        .orElseThrow(
            () ->
                place.error(
                    ErrorCode.UNKNOWN_TABLE,
                    "No table in FROM is named " + String.join(".", table)))
        .starred();
  }

  /**
   * A column, after its table and database or not, and before the path into a tuple or JSON or not.
   */
  private Term name(List<String> parts, SourceLocation place) {
    for (int qualifiers = Math.min(2, parts.size() - 1); qualifiers >= 0; qualifiers--) {
      // The columns of a Nested have dots in their names.
      for (int end = parts.size(); end > qualifiers; end--) {
        String name = String.join(".", parts.subList(qualifiers, end));
        Term found = column(parts.subList(0, qualifiers), name, place);
        if (end == 1) {
          found = aliases.choose(name, found, place);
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
