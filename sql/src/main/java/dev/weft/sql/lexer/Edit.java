package dev.weft.sql.lexer;

import java.util.Map;

/** Other text for some tokens of a query. */
public record Edit(int tokens, String text) {
  /** The edits are by their first token, in order. */
  public static String apply(Phrase query, Map<Integer, Edit> edits) {
    StringBuilder sql = new StringBuilder();
    int copied = 0;
    for (Map.Entry<Integer, Edit> edit : edits.entrySet()) {
      sql.append(query.source(), copied, query.at(edit.getKey()).start())
          .append(edit.getValue().text());
      copied = query.at(edit.getKey() + edit.getValue().tokens() - 1).end();
    }
    return sql.append(query.source(), copied, query.source().length()).toString();
  }
}
