package dev.weft.sql;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;

/**
 * The characters of a statement from {@code start} up to {@code end}.
 *
 * @param sql the whole text, so that an error can give a line and a column
 * @param inVersionedComment whether it starts inside one of MySQL's executable comments, whose end
 *     it may then hold
 */
public record Span(String sql, Dialect dialect, int start, int end, boolean inVersionedComment) {
  /** All of a text. */
  public static Span of(String sql, Dialect dialect) {
    return new Span(sql, dialect, 0, sql.length(), false);
  }

  /** As it was written. */
  public String text() {
    return sql.substring(start, end);
  }

  /** From this span's start to the other's end. */
  public Span through(Span last) {
    return new Span(sql, dialect, start, last.end, inVersionedComment);
  }

  public boolean contains(Span other) {
    return start <= other.start && other.end <= end;
  }

  /** An error that gives the line and the column of the span's start. */
  public WeftException error(ErrorCode code, String message) {
    return Position.of(sql, start).error(code, message);
  }

  @Override
  public String toString() {
    return text();
  }
}
