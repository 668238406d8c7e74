package dev.weft.plan.statement;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Rewrites MySQL's CREATE TABLE, CREATE DATABASE and ALTER TABLE as ClickHouse's. Text in and text
 * out are both in MySQL's dialect. A statement may mix the two, and one that has nothing of MySQL's
 * is left as it is.
 */
public final class MySqlDefinitions {
  static final String LEAVE_OUT = "leave it out";

  /** What may follow ADD or MODIFY, and is no column's name. */
  private static final List<String> NOT_COLUMNS =
      List.of(
          "INDEX",
          "KEY",
          "CONSTRAINT",
          "PROJECTION",
          "STATISTICS",
          "TTL",
          "SETTING",
          "COMMENT",
          "QUERY");

  private final TokenCursor cursor;
  private boolean changed;

  private MySqlDefinitions(String sql) {
    this.cursor = new TokenCursor(sql, Dialect.MYSQL);
  }

  public static String translate(String sql) {
    MySqlDefinitions definitions = new MySqlDefinitions(sql);
    String translated = definitions.statement();
    return definitions.changed ? translated : sql;
  }

  private String statement() {
    boolean database = cursor.accept("CREATE", "DATABASE") || cursor.accept("CREATE", "SCHEMA");
    boolean alter = !database && cursor.accept("ALTER", "TABLE");
    if (!database
        && !alter
        && !cursor.accept("CREATE", "TABLE")
        && !cursor.accept("CREATE", "OR", "REPLACE", "TABLE")) {
      return cursor.sql();
    }
    cursor.accept("IF", "NOT", "EXISTS");
    do {
      cursor.name();
    } while (cursor.accept("."));
    String head = taken(0).written();
    int start = cursor.mark();
    for (int depth = 0;
        cursor.peek().kind() != Token.Kind.END
            && !cursor.at(";")
            && (alter || depth > 0 || !(cursor.at("AS") || cursor.at("SELECT"))); ) {
      Token token = cursor.next();
      depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
    }
    Phrase body = taken(start);
    changed |= cursor.at("SELECT");
    return head
        + " "
        + (database ? options(body) : alter ? alterations(body) : table(body))
        + (cursor.at("SELECT") ? " AS " : " ")
        + cursor.sql().substring(cursor.peek().start());
  }

  private Phrase taken(int from) {
    int to = cursor.mark();
    cursor.reset(from);
    return new Phrase(cursor.sql(), Stream.generate(cursor::next).limit(to - from).toList());
  }

  private String table(Phrase body) {
    if (!body.has(0, "(") || body.find(")").isEmpty()) {
      return options(body);
    }
    int close = body.find(")").getFirst();
    Phrase tail = body.from(close + 1);
    List<Phrase> items = body.slice(1, close).items();
    Set<String> keyed = new HashSet<>();
    int lastKey = tail.clauses("TTL").stream().findFirst().orElse(tail.size());
    tail.slice(0, lastKey).tokens().stream()
        .filter(Token::isName)
        .forEach(token -> keyed.add(token.text()));
    List<String> primary =
        items.stream().flatMap(item -> primaryColumns(item, items).stream()).toList();
    keyed.addAll(primary);
    List<String> lines = new ArrayList<>();
    for (Phrase item : items) {
      Phrase constraint = unnamed(item);
      refuseUnkept(constraint, items);
      if (item.has(0, "CHECK", "(")) {
        throw refusal(item, 0, "A CHECK without a name", "write CONSTRAINT name CHECK (...)");
      }
      if (isIndex(item, items)) {
        changed = true;
      } else if (constraint.has(0, "PRIMARY", "KEY")) {
        changed |= !primary.isEmpty();
        lines.add(primary.isEmpty() ? item.written() : "PRIMARY KEY " + key(primary));
      } else if (isOwnJson(item, items)
          || item.has(0, "CONSTRAINT")
          || item.has(0, "INDEX")
          || item.has(0, "PROJECTION")) {
        lines.add(item.written());
      } else {
        lines.add(column(item, keyed.contains(item.at(0).text())));
      }
    }
    String options = options(tail);
    boolean unsaid =
        (options.isEmpty() || options.matches("(?is) ?(COMMENT|SETTINGS)\\b.*"))
            && (!primary.isEmpty()
                || items.stream().allMatch(item -> item.find("PRIMARY").isEmpty()));
    return "(%s) %s%s"
        .formatted(
            String.join(", ", lines),
            unsaid ? "ENGINE = MergeTree ORDER BY " + key(primary) + " " : "",
            options);
  }

  /** Without any {@code CONSTRAINT name}. */
  private static Phrase unnamed(Phrase item) {
    return item.has(0, "CONSTRAINT") ? item.from(item.has(2, "KEY") ? 1 : 2) : item;
  }

  private static List<String> primaryColumns(Phrase item, List<Phrase> items) {
    if (unnamed(item).has(0, "PRIMARY", "KEY")) {
      return keyColumns(item, items).orElse(List.of());
    }
    return item.find("PRIMARY").stream().anyMatch(at -> item.has(at + 1, "KEY"))
        ? List.of(item.at(0).text())
        : List.of();
  }

  private static String key(List<String> columns) {
    String names =
        columns.stream()
            .map(name -> Phrase.quoted(name, Dialect.MYSQL))
            .collect(Collectors.joining(", "));
    return columns.size() == 1 ? names : (columns.isEmpty() ? "tuple(" : "(") + names + ")";
  }

  /** Both have a type JSON. It is MySQL's in a table that has another of MySQL's types. */
  private static boolean isOwnJson(Phrase item, List<Phrase> items) {
    return item.at(1).text().equals("JSON")
        && items.stream()
            .noneMatch(other -> !other.has(1, "JSON") && MySqlTypes.read(other).isPresent());
  }

  private String column(Phrase item, boolean inKey) {
    Optional<String> translated = MySqlColumn.translate(item, inKey);
    changed |= translated.isPresent();
    return translated.orElseGet(item::written);
  }

  private static void refuseUnkept(Phrase constraint, List<Phrase> items) {
    if (constraint.has(0, "FOREIGN", "KEY")) {
      throw refusal(constraint, 0, "A FOREIGN KEY", LEAVE_OUT);
    }
    if (Stream.of("UNIQUE", "FULLTEXT", "SPATIAL").anyMatch(constraint.at(0)::is)
        && keyColumns(constraint, items).isPresent()) {
      throw refusal(constraint, 0, constraint.at(0).text().toUpperCase(Locale.ROOT), LEAVE_OUT);
    }
  }

  /** ClickHouse's own index has a TYPE. */
  private static boolean isIndex(Phrase item, List<Phrase> items) {
    return (item.has(0, "KEY") || item.has(0, "INDEX"))
        && item.find("TYPE").stream().allMatch(at -> at == 1)
        && keyColumns(item, items).isPresent();
  }

  /**
   * The columns in a key's brackets, as they were declared; or none, if those hold anything else.
   */
  private static Optional<List<String>> keyColumns(Phrase key, List<Phrase> items) {
    if (key.find("(").isEmpty() || key.find(")").isEmpty()) {
      return Optional.empty();
    }
    List<String> names = new ArrayList<>();
    for (Phrase part : key.slice(key.find("(").getFirst() + 1, key.find(")").getFirst()).items()) {
      String name = part.at(0).text();
      List<String> declared =
          items.stream().map(item -> item.at(0).text()).filter(name::equalsIgnoreCase).toList();
      int end = part.has(1, "(") && part.at(2).kind() == Token.Kind.NUMBER ? 4 : 1;
      end += part.has(end, "ASC") || part.has(end, "DESC") ? 1 : 0;
      if (declared.isEmpty() || end != part.size()) {
        return Optional.empty();
      }
      names.add(declared.contains(name) ? name : declared.getFirst());
    }
    return Optional.of(names);
  }

  /** Drops the options that say how MySQL would store the rows, and puts the comment last. */
  private String options(Phrase tail) {
    List<Token> kept = new ArrayList<>();
    String comment = "";
    int index = 0;
    while (index < tail.size()) {
      int start = index + (tail.has(index, ",") ? 1 : 0);
      start += tail.has(start, "DEFAULT") ? 1 : 0;
      int value = start + (tail.has(start, "CHARACTER", "SET") ? 2 : 1);
      value += tail.has(value, "=") ? 1 : 0;
      Token name = tail.at(start);
      Token given = tail.at(value);
      if (name.is("COMMENT") && given.kind() == Token.Kind.STRING) {
        comment = " COMMENT " + tail.slice(value, value + 1).written();
        changed |= tail.has(value - 1, "=");
      } else if (kept.isEmpty() && given.kind() != Token.Kind.END && isOfStorage(name, given)) {
        changed = true;
      } else {
        kept.add(tail.at(index));
        value = index;
      }
      index = value + 1;
    }
    return new Phrase(tail.source(), kept).written() + comment;
  }

  private static boolean isOfStorage(Token name, Token value) {
    return name.is("ENGINE")
        ? Stream.of("InnoDB", "MyISAM", "Aria").anyMatch(value.text()::equalsIgnoreCase)
        : Stream.of(
                    "CHARSET",
                    "CHARACTER",
                    "COLLATE",
                    "ROW_FORMAT",
                    "PAGE_CHECKSUM",
                    "AUTO_INCREMENT")
                .anyMatch(name::is)
            || (name.is("ENCRYPTION") && value.text().equalsIgnoreCase("N"));
  }

  private String alterations(Phrase commands) {
    List<String> translated = new ArrayList<>();
    for (Phrase command : commands.items()) {
      int name = command.has(1, "COLUMN") ? 2 : 1;
      name +=
          command.has(name, "IF", "NOT", "EXISTS") ? 3 : command.has(name, "IF", "EXISTS") ? 2 : 0;
      Phrase column = command.from(name);
      boolean declares =
          (command.has(0, "ADD") || command.has(0, "MODIFY"))
              && NOT_COLUMNS.stream().noneMatch(command.at(1)::is)
              && !isOwnJson(column, List.of())
              && MySqlTypes.read(column).isPresent();
      translated.add(
          declares
              ? command.at(0).text()
                  + " COLUMN "
                  + command.slice(command.has(1, "COLUMN") ? 2 : 1, name).written()
                  + " "
                  + column(column, false)
              : command.written());
    }
    return String.join(", ", translated);
  }

  static WeftException refusal(Phrase phrase, int index, String what, String advice) {
    return phrase.error(index, ErrorCode.NOT_IMPLEMENTED, what + " is not supported; " + advice);
  }
}
