package dev.weft.sql;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;

/** A place in a statement, counted from 1. */
public record Position(int line, int column) {
  public static Position of(String sql, int offset) {
    int line = 1 + (int) sql.chars().limit(offset).filter(character -> character == '\n').count();
    return new Position(line, offset - sql.lastIndexOf('\n', offset - 1));
  }

  /** An error about this place. */
  public WeftException error(ErrorCode code, String message) {
    return new WeftException(code, message + " (line " + line + ", column " + column + ")");
  }
}
