package dev.weft.planner.validate;

import dev.weft.block.error.ErrorCode;
import dev.weft.catalog.Names;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;

/** The list of an ARRAY JOIN, in which the name of a Nested stands for all its columns. */
final class ArrayItems {
  private ArrayItems() {}

  /** The items, with one for each column of a Nested. Its alias becomes their prefix. */
  static List<Term> expand(SqlNodeList written, Sources.Clause left) {
    List<Term> items = new ArrayList<>();
    for (SqlNode node : written) {
      Term term = (Term) node;
      if (!(term.form() instanceof Form.Item item)) {
        throw term.place().error(ErrorCode.SYNTAX_ERROR, "ARRAY JOIN takes arrays, and not *");
      }
      List<Term> members =
          term.part(0).form() instanceof Form.Name(List<String> parts)
              ? members(parts, item, left, term.place())
              : List.of();
      items.addAll(members.isEmpty() ? List.of(term) : members);
    }
    return items;
  }

  private static List<Term> members(
      List<String> parts, Form.Item item, Sources.Clause left, SourceLocation place) {
    List<String> names =
        TermResolver.named(parts.subList(0, parts.size() - 1), left.sources()).stream()
            .flatMap(source -> source.columns().stream())
            .map(Sources.Visible::name)
            .toList();
    String nested = parts.getLast();
    if (!Names.matches(nested, names, name -> name).isEmpty()) {
      return List.of();
    }
    return names.stream()
        .filter(name -> name.startsWith(nested + "."))
        .map(name -> name.substring(nested.length() + 1))
        .map(
            member ->
                new Term(
                    new Form.Item(item.name() + "." + member, item.aliased()),
                    List.of(
                        Term.leaf(
                            new Form.Name(
                                Stream.concat(parts.stream(), Stream.of(member)).toList()),
                            place)),
                    place))
        .toList();
  }
}
