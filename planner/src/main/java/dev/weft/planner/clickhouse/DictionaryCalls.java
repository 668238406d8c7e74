package dev.weft.planner.clickhouse;

import dev.weft.block.Field;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Dictionary;
import dev.weft.planner.function.EngineFunctions;
import dev.weft.planner.logical.Planning;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Query;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The calls of one query that read the dictionaries of embedded nodes. The master's ClickHouse has
 * those under other names, and without rows.
 */
final class DictionaryCalls {
  /** These take a key second, and the others an attribute's name. */
  private static final Pattern WITHOUT_ATTRIBUTE =
      Pattern.compile("dict(Has|IsIn|Get(Hierarchy|Children|Descendants|Root))");

  private final List<Expression.Call> calls;

  /** For each literal that ClickHouse gets, the argument that it stands for. */
  private final Map<String, String> written = new HashMap<>();

  DictionaryCalls(
      Query query, String database, Planning planning, EngineFunctions functions, TextEdits edits) {
    calls = planning.hasServer() ? List.of() : Dictionary.calls(query).toList();
    for (Expression.Call call : calls) {
      String literal =
          SqlText.string(
              functions.dictionary(Dictionary.nameIn(call, database), planning.catalog()));
      written.putIfAbsent(literal, call.arguments().getFirst().span().text());
      edits.replace(call.arguments().getFirst().span(), literal);
    }
  }

  /** Analysis would look a constant key up in the empty dictionary. */
  void keepUnfolded(TextEdits edits) {
    calls.forEach(
        call ->
            call.arguments().stream()
                .skip(WITHOUT_ATTRIBUTE.matcher(call.name()).matches() ? 1 : 2)
                .limit(1)
                .forEach(key -> edits.surround(key.span(), " materialize(", ")")));
  }

  boolean areIn(Node node) {
    return calls.stream().anyMatch(call -> node.span().contains(call.span()));
  }

  /** The columns under the names that the user's text gives them. */
  List<Field> renamed(List<Field> fields) {
    return written.isEmpty()
        ? fields
        : fields.stream()
            .map(
                field -> {
                  String name = field.name();
                  for (Map.Entry<String, String> literal : written.entrySet()) {
                    name = name.replace(literal.getKey(), literal.getValue());
                  }
                  return new Field(name, field.type());
                })
            .toList();
  }
}
