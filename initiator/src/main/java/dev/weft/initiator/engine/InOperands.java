package dev.weft.initiator.engine;

import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.Token;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** ClickHouse's IN, which may test a list, a subquery or a table, and has many spellings. */
final class InOperands {
  private static final Pattern IN = Pattern.compile("(?i)(global)?(not)?(null)?in(IgnoreSet)?");

  private InOperands() {}

  static boolean mayBeSubquery(Phrase query) {
    return beyondLiterals(query).findAny().isPresent()
        || query.tokens().stream().anyMatch(token -> token.is("exists"));
  }

  static boolean mayBeTable(Phrase query) {
    return beyondLiterals(query).anyMatch(index -> !query.has(index, "IN", "(", "SELECT"));
  }

  private static IntStream beyondLiterals(Phrase query) {
    return IntStream.range(0, query.size())
        .filter(
            index ->
                query.at(index).isName()
                    && IN.matcher(query.at(index).text()).matches()
                    && !(query.has(index, "IN") && startsLiteral(query, index + 1)));
  }

  private static boolean startsLiteral(Phrase query, int start) {
    int index = start;
    while (query.has(index, "(") || query.has(index, "[") || query.has(index, "-")) {
      index++;
    }
    return query.at(index).kind() == Token.Kind.NUMBER
        || query.at(index).kind() == Token.Kind.STRING;
  }
}
