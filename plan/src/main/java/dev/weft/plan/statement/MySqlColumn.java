package dev.weft.plan.statement;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.error.WeftException;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.text.ValueParser;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One column that is declared with a type of MySQL's. */
final class MySqlColumn {
  private static final List<String> AFTER_DEFAULT =
      List.of(
          "NOT",
          "NULL",
          "COMMENT",
          "PRIMARY",
          "UNIQUE",
          "AUTO_INCREMENT",
          "ON",
          "COLLATE",
          "REFERENCES",
          "CHECK",
          "CODEC",
          "TTL",
          "AFTER",
          "FIRST");

  private final Phrase written;
  private final Type type;
  private int index;
  private @Nullable Boolean nullable;
  private boolean primary;
  private String initial = "";
  private String comment = "";

  private MySqlColumn(Phrase written, MySqlTypes.Found found) {
    this.written = written;
    this.type = found.type();
    this.index = found.end();
  }

  /**
   * ClickHouse's declaration, in MySQL's dialect; or none, if the type is not MySQL's.
   *
   * @param inKey whether the table's key names the column, so that it takes no NULL unless it says
   *     so
   */
  static Optional<String> translate(Phrase column, boolean inKey) {
    for (int at : column.find("ENGINE_ATTRIBUTE")) {
      if (at > 1 && at == column.size() - 2 && column.at(at + 1).kind() == Token.Kind.STRING) {
        return Optional.of(column.slice(0, 1).written() + " " + inMySql(column.at(at + 1).text()));
      }
    }
    return MySqlTypes.read(column).map(found -> new MySqlColumn(column, found).declaration(inKey));
  }

  private String declaration(boolean inKey) {
    for (int before = -1; index > before; ) {
      before = index;
      attribute();
    }
    return written.slice(0, 1).written()
        + " "
        + inMySql(type.nullableIf(nullable == null ? !inKey : nullable).sql())
        + initial
        + comment
        + (index < written.size() ? " " + written.from(index).written() : "")
        + (primary ? " PRIMARY KEY" : "");
  }

  /** Takes one of MySQL's. What is left is ClickHouse's to read. */
  private void attribute() {
    if (accept("NOT", "NULL")) {
      nullable = false;
    } else if (accept("NULL")) {
      nullable = true;
    } else if (accept("PRIMARY", "KEY")) {
      primary = true;
    } else if (accept("CHARACTER", "SET") || accept("CHARSET") || accept("COLLATE")) {
      index++;
    } else if (accept("COMMENT")) {
      comment = " COMMENT " + text(written.at(index++));
    } else if (accept("DEFAULT")) {
      initial = defaultClause();
    } else if (written.has(index, "AUTO_INCREMENT")) {
      throw refusal("AUTO_INCREMENT", "leave it out, and give each row its value");
    } else if (written.has(index, "UNIQUE")) {
      throw refusal("UNIQUE", MySqlDefinitions.LEAVE_OUT);
    } else if (written.has(index, "REFERENCES")) {
      throw refusal("A FOREIGN KEY", MySqlDefinitions.LEAVE_OUT);
    } else if (written.has(index, "ON", "UPDATE")) {
      throw refusal("ON UPDATE", MySqlDefinitions.LEAVE_OUT);
    } else if (written.has(index, "CHECK")) {
      throw refusal("A column's CHECK", "write CONSTRAINT name CHECK (...) after the columns");
    } else if (written.has(index, "GENERATED") || written.has(index, "AS")) {
      throw refusal("A GENERATED column", "write MATERIALIZED and an expression of ClickHouse's");
    }
  }

  private String defaultClause() {
    int start = index;
    index =
        AFTER_DEFAULT.stream()
            .flatMap(word -> written.find(word).stream())
            .filter(
                at -> at > start && !written.has(at - 1, "IS") && !written.has(at - 2, "IS", "NOT"))
            .min(Comparator.naturalOrder())
            .orElse(written.size());
    Phrase value = written.slice(start, index);
    while (value.has(0, "(") && value.find(")").equals(List.of(value.size() - 1))) {
      value = value.slice(1, value.size() - 1);
    }
    String joined = value.tokens().stream().map(Token::text).collect(Collectors.joining());
    Token.Kind last = value.at(value.size() - 1).kind();
    if (value.size() == 1 && value.has(0, "NULL")) {
      return "";
    }
    if ((value.size() == 1 && last == Token.Kind.STRING)
        || (last == Token.Kind.NUMBER && joined.matches("-?[\\d.]+"))) {
      return " DEFAULT " + constant(joined, start);
    }
    if (type instanceof Type.DateTime64(int digits, _)
        && joined.matches("(?i)(current_timestamp|localtime(stamp)?|now)(\\(\\d?\\))?")) {
      return " DEFAULT now64(" + digits + ")";
    }
    return " DEFAULT " + written.slice(start, index).written();
  }

  /** ClickHouse would wrap or clamp a constant that the type cannot hold. */
  private String constant(String text, int at) {
    String value;
    try {
      value = ValueFormatter.text(type, ValueParser.parse(type, text.getBytes(UTF_8)));
    } catch (WeftException failure) {
      throw written.error(at, failure.code(), "Invalid default value: " + failure.getMessage());
    }
    return type instanceof Type.Int || type instanceof Type.Bool
        ? value
        : inMySql(SqlText.string(value));
  }

  private boolean accept(String... words) {
    boolean present = written.has(index, words);
    index += present ? words.length : 0;
    return present;
  }

  private String text(Token token) {
    return written.source().substring(token.start(), token.end());
  }

  private WeftException refusal(String what, String advice) {
    return MySqlDefinitions.refusal(written, index, what, advice);
  }

  private static String inMySql(String clickHouse) {
    return Phrase.rest(new TokenCursor(clickHouse, Dialect.CLICKHOUSE)).sql(Dialect.MYSQL);
  }
}
