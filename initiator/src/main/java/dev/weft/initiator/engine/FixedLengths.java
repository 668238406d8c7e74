package dev.weft.initiator.engine;

import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.catalog.Catalog;
import dev.weft.sql.lexer.Edit;
import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.Token;
import java.util.HashMap;
import java.util.Map;

/**
 * ClickHouse 26.7 can take the length of a FixedString that comes from a subquery for the constant
 * 0, and every mirrored table is a subquery to it.
 */
final class FixedLengths {
  private FixedLengths() {}

  /**
   * Keeps each {@code length(column)} of such a column from being a constant, under its own name.
   */
  static Map<Integer, Edit> edits(Phrase query, Catalog catalog) {
    Map<Integer, Edit> edits = new HashMap<>();
    for (int index = 0; index < query.size(); index++) {
      if (!query.has(index, "length", "(") && !query.has(index, "octet_length", "(")) {
        continue;
      }
      int name = index + 2;
      while (query.has(name + 1, ".")) {
        name += 2;
      }
      if (query.has(name + 1, ")") && isFixed(query.at(name), query, catalog)) {
        String call = query.slice(index, name + 2).sql();
        String varying = "materialize(" + call + ")";
        edits.put(
            index,
            new Edit(
                name + 2 - index,
                query.has(name + 2, "AS")
                    ? varying
                    : "(" + varying + " AS " + SqlText.identifier(call) + ")"));
      }
    }
    return edits;
  }

  private static boolean isFixed(Token name, Phrase query, Catalog catalog) {
    return name.isName()
        && catalog.tables().stream()
            .filter(
                table ->
                    table.columns().stream()
                        .anyMatch(
                            column ->
                                column.name().equals(name.text())
                                    && column.type().bare() instanceof Type.FixedString))
            .anyMatch(table -> query.mentions(table.name()));
  }
}
