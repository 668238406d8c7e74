package dev.weft.sql.text;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.Dialect;
import dev.weft.sql.lexer.Lexer;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.InsertHead;
import dev.weft.sql.tree.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** A statement's text, and where its question marks stand. */
public record Placeholders(String sql, List<Slot> slots) {
  /** The protocol counts them in two bytes. */
  private static final int MOST_SLOTS = 0xFFFF;

  /** One question mark, at an offset of the text. */
  public sealed interface Slot {
    int offset();

    /** A number of rows, after LIMIT or the like. */
    record RowCount(int offset) implements Slot {}

    /** A whole cell of an INSERT's VALUES. */
    record Cell(int offset, int column) implements Slot {}

    record Operand(int offset) implements Slot {}
  }

  public static Placeholders of(String sql, Dialect dialect) {
    int valuesStart = sql.length();
    if (Parser.statement(sql, dialect) instanceof Statement.Insert(_, InsertHead head)) {
      if (head.source() instanceof InsertHead.Source.Format) {
        return new Placeholders(sql, List.of());
      }
      if (head.hasData()) {
        valuesStart = head.dataStart();
      }
    }
    List<Slot> slots = slots(sql, dialect, valuesStart);
    // Settings may choose the other dialect by the time it runs. A value that was then inside a
    // comment or a quote could end that, and become SQL.
    Dialect other = dialect == Dialect.MYSQL ? Dialect.CLICKHOUSE : Dialect.MYSQL;
    if (!slots.isEmpty() && !slots.equals(slots(sql, other, valuesStart))) {
      throw new WeftException(
          ErrorCode.SYNTAX_ERROR,
          "A ? cannot stand where only one of MySQL and ClickHouse sees a comment or a quote,"
              + " such as in /*! */ or right after --");
    }
    return new Placeholders(sql, slots);
  }

  /** The statement with a literal in each slot. */
  public String filled(IntFunction<String> literals) {
    StringBuilder text = new StringBuilder();
    int copied = 0;
    for (int index = 0; index < slots.size(); index++) {
      int offset = slots.get(index).offset();
      text.append(sql, copied, offset).append(' ').append(literals.apply(index)).append(' ');
      copied = offset + 1;
    }
    return text.append(sql, copied, sql.length()).toString();
  }

  private static List<Slot> slots(String sql, Dialect dialect, int valuesStart) {
    List<Slot> slots = new ArrayList<>();
    Lexer lexer = new Lexer(sql, dialect);
    boolean counting = false;
    boolean startsCell = false;
    boolean pastRows = false;
    int depth = 0;
    int column = 0;
    for (Token token = lexer.next(); token.kind() != Token.Kind.END; ) {
      Token after = lexer.next();
      if (token.is("?")) {
        if (slots.size() == MOST_SLOTS) {
          throw new WeftException(
              ErrorCode.TOO_MANY_PLACEHOLDERS, "A statement may have up to 65,535 placeholders");
        }
        slots.add(
            startsCell && (after.is(",") || after.is(")"))
                ? new Slot.Cell(token.start(), column)
                : counting ? new Slot.RowCount(token.start()) : new Slot.Operand(token.start()));
      }
      pastRows |= depth == 0 && token.start() >= valuesStart && token.is("ON");
      if (token.start() >= valuesStart && !pastRows) {
        boolean opens = token.is("(") || token.is("[") || token.is("{");
        depth += opens ? 1 : token.is(")") || token.is("]") || token.is("}") ? -1 : 0;
        startsCell = depth == 1 && (opens || token.is(","));
        column = depth == 0 ? 0 : column + (startsCell && !opens ? 1 : 0);
      } else {
        counting =
            Stream.of("LIMIT", "OFFSET", "FIRST", "NEXT").anyMatch(token::is)
                || (counting
                    && (token.is("?") || token.is(",") || token.kind() == Token.Kind.NUMBER));
      }
      token = after;
    }
    return slots;
  }
}
