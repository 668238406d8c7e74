package dev.weft.sql.parser;

import dev.weft.block.collation.CharacterSet;
import dev.weft.block.error.ErrorCode;
import dev.weft.sql.RawBytes;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.Clauses;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.InsertHead;
import dev.weft.sql.tree.LoadedFile;
import dev.weft.sql.tree.OnDuplicate;
import dev.weft.sql.tree.Statement;
import dev.weft.sql.values.BitLiterals;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Parses MySQL's LOAD DATA, as an INSERT whose rows the client sends when it is asked. */
final class LoadParser {
  private final Grammar grammar;
  private final TokenCursor cursor;
  private String fieldEnd = "\t";
  private String quote = "";
  private String escape = "\\";
  private String lineStart = "";
  private String lineEnd = "\n";

  LoadParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
  }

  Statement load() {
    cursor.expect("LOAD", "DATA");
    cursor.acceptAny("LOW_PRIORITY", "CONCURRENT");
    if (!cursor.accept("LOCAL")) {
      throw grammar.unsupported("LOAD DATA without LOCAL, which would read a file of the node,");
    }
    cursor.expect("INFILE");
    String path = cursor.string("a file's name");
    // As in MySQL, LOCAL skips a repeated key even without IGNORE.
    OnDuplicate.Mode mode =
        cursor.acceptAny("REPLACE", "IGNORE") && cursor.previous().is("REPLACE")
            ? OnDuplicate.Mode.REPLACE
            : OnDuplicate.Mode.IGNORE;
    cursor.expect("INTO", "TABLE");
    Expression.Name table = grammar.qualifiedName();
    if (cursor.at("PARTITION")) {
      throw grammar.unsupported("PARTITION in LOAD DATA");
    }
    CharacterSet characterSet =
        cursor.accept("CHARACTER", "SET") || cursor.accept("CHARSET")
            ? CharacterSet.named(cursor.next().text())
            : CharacterSet.UTF8MB4;
    separators();
    long skipped = cursor.accept("IGNORE") ? skippedLines() : 0;
    List<String> fields =
        !cursor.at("(") || cursor.accept("(", ")")
            ? List.of()
            : grammar.parenthesizedList(
                () ->
                    cursor.peek().kind() == Token.Kind.VARIABLE
                        ? cursor.next().text()
                        : grammar.qualifiedName().last());
    List<Ddl.ColumnValue> assignments =
        cursor.accept("SET")
            ? cursor.commaSeparated(new InsertParser(grammar)::assignment)
            : List.of();
    cursor.expectEnd();
    Set<String> columns = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    if (!fields.isEmpty()) {
      Stream.concat(
              fields.stream().filter(field -> !field.startsWith("@")),
              assignments.stream().map(Ddl.ColumnValue::column))
          .forEach(columns::add);
    }
    return new Statement.Insert(
        cursor.sql(),
        new InsertHead(
            table,
            List.copyOf(columns),
            Clauses.NONE,
            new LoadedFile(
                path,
                characterSet,
                fieldEnd,
                quote,
                escape,
                lineStart,
                lineEnd,
                skipped,
                fields,
                assignments),
            cursor.sql().length(),
            new OnDuplicate(mode, "")));
  }

  private void separators() {
    for (boolean more = cursor.acceptAny("FIELDS", "COLUMNS"); more; ) {
      if (cursor.accept("TERMINATED", "BY")) {
        fieldEnd = separator();
      } else if (cursor.accept("ENCLOSED", "BY") || cursor.accept("OPTIONALLY", "ENCLOSED", "BY")) {
        quote = character();
      } else if (cursor.accept("ESCAPED", "BY")) {
        escape = character();
      } else {
        more = false;
      }
    }
    for (boolean more = cursor.accept("LINES"); more; ) {
      if (cursor.accept("TERMINATED", "BY")) {
        lineEnd = separator();
      } else if (cursor.accept("STARTING", "BY")) {
        lineStart = separator();
      } else {
        more = false;
      }
    }
    if (fieldEnd.isEmpty() || lineEnd.isEmpty() || fieldEnd.equals(lineEnd)) {
      throw grammar.unsupported("LOAD DATA without a separator of fields and another of lines");
    }
  }

  private String separator() {
    if (cursor.peek().isString()) {
      return cursor.next().text();
    }
    Expression written = grammar.operands.operand();
    byte[] bytes = BitLiterals.of(written);
    if (bytes == null) {
      throw written.span().error(ErrorCode.SYNTAX_ERROR, "Syntax error: expected a string");
    }
    return RawBytes.decode(ByteBuffer.wrap(bytes));
  }

  private String character() {
    String text = separator();
    if (RawBytes.encode(text).length > 1) {
      throw cursor.error(
          cursor.previous(),
          ErrorCode.BAD_ARGUMENTS,
          "ENCLOSED BY and ESCAPED BY take one byte, or none");
    }
    return text;
  }

  private long skippedLines() {
    if (!cursor.peek().text().matches("\\d{1,18}")) {
      throw cursor.unexpected("a count");
    }
    long count = Long.parseLong(cursor.next().text());
    if (!cursor.acceptAny("LINES", "ROWS")) {
      throw cursor.unexpected("LINES");
    }
    return count;
  }
}
