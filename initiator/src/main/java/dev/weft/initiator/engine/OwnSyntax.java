package dev.weft.initiator.engine;

import dev.weft.block.error.WeftException;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.Lexer;
import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.TokenCursor;
import java.util.List;

/** Tells the DDL that only Weft knows from that which an attached server gets as it is. */
final class OwnSyntax {
  private OwnSyntax() {}

  /** A text that Weft cannot read is ClickHouse's to judge. */
  static boolean isIn(String sql, Dialect dialect) {
    try {
      TokenCursor cursor = new TokenCursor(sql, dialect);
      if (cursor.at("CREATE", "TABLE") || cursor.at("CREATE", "OR", "REPLACE", "TABLE")) {
        return distributes(new Phrase(sql, Lexer.tokens(sql, dialect)));
      }
      return cursor.at("ANALYZE") || (cursor.peek(1).is("RESOURCE") && cursor.peek(2).is("GROUP"));
    } catch (WeftException _) {
      return false;
    }
  }

  /** ClickHouse's queues have a setting {@code buckets} of their own. */
  private static boolean distributes(Phrase create) {
    List<Integer> clauses = create.clauses("SETTINGS");
    if (clauses.isEmpty() || create.mentions("S3Queue") || create.mentions("AzureQueue")) {
      return false;
    }
    Phrase settings = create.from(clauses.getFirst() + 1);
    return settings
        .slice(0, settings.find("AS").stream().findFirst().orElse(settings.size()))
        .items()
        .stream()
        .anyMatch(item -> item.has(0, "distribution", "=") || item.has(0, "buckets", "="));
  }
}
