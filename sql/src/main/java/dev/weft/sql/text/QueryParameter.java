package dev.weft.sql.text;

import dev.weft.block.error.ErrorCode;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * ClickHouse's {@code {name:Type}}. It may stand for any value or name, so it is filled in before
 * the statement is parsed.
 *
 * @param afterIn whether only IN and parentheses come right before it
 */
public record QueryParameter(Span span, String name, String type, boolean afterIn) {
  public static List<QueryParameter> in(String sql, Dialect dialect) {
    List<QueryParameter> parameters = new ArrayList<>();
    TokenCursor cursor = new TokenCursor(sql, dialect);
    boolean afterIn = false;
    while (cursor.peek().kind() != Token.Kind.END) {
      Token token = cursor.next();
      if (token.is("{") && cursor.peek().kind() == Token.Kind.WORD && cursor.peek(1).is(":")) {
        String name = cursor.name();
        int typeStart = cursor.next().end();
        while (!cursor.at("}") && cursor.peek().kind() != Token.Kind.END) {
          cursor.next();
        }
        cursor.expect("}");
        parameters.add(
            new QueryParameter(
                cursor.from(token),
                name,
                sql.substring(typeStart, cursor.previous().start()).strip(),
                afterIn));
      }
      afterIn = token.is("IN") || (afterIn && token.is("("));
    }
    return parameters;
  }

  public boolean isName() {
    return type.equals("Identifier");
  }

  /** Its value's text, among those of all parameters. */
  public String valueIn(Function<String, @Nullable String> values) {
    String text = values.apply(name);
    if (text == null) {
      throw span.error(
          ErrorCode.UNKNOWN_QUERY_PARAMETER, "The query parameter " + name + " is not set");
    }
    return text;
  }
}
