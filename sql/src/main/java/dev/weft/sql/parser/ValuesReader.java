package dev.weft.sql.parser;

import dev.weft.sql.Dialect;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.Expression;
import java.util.List;

/** Parses the rows of an INSERT's VALUES one at a time, and keeps none of them. */
public final class ValuesReader {
  private final Grammar grammar;
  private final TokenCursor cursor;
  private long tokens;

  public ValuesReader(String rows, Dialect dialect) {
    this.grammar = new Grammar(rows, dialect);
    this.cursor = grammar.cursor;
  }

  public boolean atEnd() {
    if (cursor.at(";")) {
      cursor.expectEnd();
    }
    return cursor.peek().kind() == Token.Kind.END;
  }

  /**
   * The next row's cells. The keyword DEFAULT is a name. There are none in MySQL's row of defaults.
   */
  public List<Expression> row() {
    cursor.expect("(");
    List<Expression> cells = cursor.at(")") ? List.of() : cursor.commaSeparated(this::cell);
    cursor.expect(")");

    cursor.accept(",");
    tokens += cursor.mark();
    cursor.forgetTaken();
    return cells;
  }

  /** Whether the rows since this last said so take as much memory as a caller should hold. */
  public boolean filledBatch() {
    boolean filled = tokens >= TokenCursor.MOST_TOKENS / 4;
    tokens = filled ? 0 : tokens;
    return filled;
  }

  private Expression cell() {
    Token first = cursor.peek();
    if (first.is(",") || first.is(")")) {
      throw cursor.unexpected("a value");
    }
    boolean plain =
        (first.isString() || first.kind() == Token.Kind.NUMBER)
            && (cursor.peek(1).is(",") || cursor.peek(1).is(")"));
    return plain ? grammar.literal() : grammar.expression();
  }
}
