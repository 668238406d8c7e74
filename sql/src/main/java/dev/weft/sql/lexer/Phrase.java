package dev.weft.sql.lexer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A run of a statement's tokens. ClickHouse gets them printed anew, never the user's own text: so
 * the dialect is settled here, and ClickHouse can see no token that the checks did not.
 *
 * @param source the text that the tokens came from, for the positions of errors
 */
public record Phrase(String source, List<Token> tokens) {
  /** What ClickHouse's lexer reads as one word, as ours does; a dollar could open a string. */
  private static final Pattern PLAIN_WORD = Pattern.compile("\\w+");

  private static final Pattern PLAIN_SYMBOL = Pattern.compile("[-+*/%=<>!|&:?^.,()\\[\\]]+");
  private static final int MOST_TOKENS = 200_000;

  /** Text in ClickHouse's dialect, such as a stored definition. */
  public static Phrase of(String sql) {
    List<Token> tokens = Lexer.tokens(sql, Dialect.CLICKHOUSE);
    return new Phrase(sql, tokens.subList(0, tokens.size() - 1));
  }

  /** Takes all that is left of a statement. */
  public static Phrase rest(TokenCursor cursor) {
    List<Token> tokens = new ArrayList<>();
    while (cursor.peek().kind() != Token.Kind.END && !cursor.at(";")) {
      Token token = cursor.peek();
      if (token.kind() == Token.Kind.VARIABLE
          || (token.kind() == Token.Kind.SYMBOL && !PLAIN_SYMBOL.matcher(token.text()).matches())) {
        throw cursor.unexpected("a name, a literal or an operator");
      }
      if (tokens.size() == MOST_TOKENS) {
        throw new WeftException(
            ErrorCode.LIMIT_EXCEEDED,
            "The statement is longer than the limit of " + MOST_TOKENS + " tokens");
      }
      tokens.add(cursor.next());
    }
    cursor.expectEnd();
    return new Phrase(cursor.sql(), tokens);
  }

  public int size() {
    return tokens.size();
  }

  /** The token, or END outside the phrase. */
  public Token at(int index) {
    if (index >= 0 && index < size()) {
      return tokens.get(index);
    }
    int end = tokens.isEmpty() ? source.length() : tokens.getLast().end();
    return new Token(Token.Kind.END, "", end, end);
  }

  /** Whether these keywords or symbols stand from this index on. */
  public boolean has(int index, String... words) {
    return IntStream.range(0, words.length).allMatch(ahead -> at(index + ahead).is(words[ahead]));
  }

  public Phrase slice(int from, int to) {
    return new Phrase(source, tokens.subList(Math.min(from, to), to));
  }

  public Phrase from(int from) {
    return slice(from, size());
  }

  public Phrase plus(Phrase other) {
    return new Phrase(source, Stream.concat(tokens.stream(), other.tokens.stream()).toList());
  }

  /**
   * Where a keyword or a symbol stands outside all brackets. The outermost ones count as outside.
   */
  public List<Integer> find(String word) {
    List<Integer> found = new ArrayList<>();
    int depth = 0;
    for (int index = 0; index < size(); index++) {
      Token token = tokens.get(index);
      depth -= token.is(")") || token.is("]") ? 1 : 0;
      if (depth == 0 && token.is(word)) {
        found.add(index);
      }
      depth += token.is("(") || token.is("[") ? 1 : 0;
    }
    return found;
  }

  /** Where a keyword opens a clause, and is not a column in ORDER BY or the like. */
  public List<Integer> clauses(String keyword) {
    return find(keyword).stream().filter(index -> !at(index - 1).is("BY")).toList();
  }

  /** The pieces between the commas that stand outside brackets. */
  public List<Phrase> items() {
    List<Phrase> items = new ArrayList<>();
    int start = 0;
    for (int comma : find(",")) {
      items.add(slice(start, comma));
      start = comma + 1;
    }
    items.add(from(start));
    return items;
  }

  public boolean mentions(String name) {
    return tokens.stream().anyMatch(token -> token.isName() && token.text().equals(name));
  }

  public WeftException error(int index, ErrorCode code, String message) {
    return Position.of(source, at(index).start()).error(code, message);
  }

  /** The source's own text of each run of neighbouring tokens. */
  public String written() {
    StringBuilder text = new StringBuilder();
    for (int index = 0; index < size(); index++) {
      String gap =
          index == 0
              ? ""
              : source.substring(
                  Math.min(at(index - 1).end(), at(index).start()), at(index).start());
      text.append(gap.isBlank() ? gap : " ").append(source, at(index).start(), at(index).end());
    }
    return text.toString();
  }

  /** As ClickHouse reads it. */
  public String sql() {
    return sql(Dialect.CLICKHOUSE);
  }

  public String sql(Dialect dialect) {
    return IntStream.range(0, size())
        .mapToObj(index -> printed(index, dialect))
        .collect(Collectors.joining());
  }

  /** The index of the token at this byte of {@link #sql()}. */
  public int indexAtByte(int offset) {
    int end = 0;
    for (int index = 0; index < size(); index++) {
      end += printed(index, Dialect.CLICKHOUSE).getBytes(UTF_8).length;
      if (offset < end) {
        return index;
      }
    }
    return size();
  }

  public static String quoted(String name, Dialect dialect) {
    return switch (dialect) {
      case CLICKHOUSE -> SqlText.identifier(name);
      case MYSQL -> "`" + name.replace("`", "``") + "`";
    };
  }

  private String printed(int index, Dialect dialect) {
    Token token = at(index);
    Token before = at(index - 1);
    // Two symbols that touch could open a comment, and two quotes that touch would be one token.
    boolean apart =
        before.end() != token.start()
            || (token.kind() == Token.Kind.SYMBOL
                && (before.is("-") || before.is("/"))
                && !token.is("("))
            || (before.isName() && token.isName())
            || (before.kind() == Token.Kind.STRING && token.kind() == Token.Kind.STRING);
    String text =
        switch (token.kind()) {
          case WORD ->
              PLAIN_WORD.matcher(token.text()).matches()
                  ? token.text()
                  : quoted(token.text(), dialect);
          case QUOTED_NAME -> quoted(token.text(), dialect);
          case STRING ->
              dialect == Dialect.MYSQL ? mysqlString(token) : SqlText.string(token.bytes());
          case NUMBER, SYMBOL, VARIABLE, END -> token.text();
        };
    return index > 0 && apart ? " " + text : text;
  }

  private static String mysqlString(Token token) {
    return UTF_8.newEncoder().canEncode(token.text())
        ? "'" + token.text().replace("\\", "\\\\").replace("'", "''").replace("\n", "\\n") + "'"
        : "x'" + HexFormat.of().formatHex(token.bytes()) + "'";
  }
}
