package dev.weft.planner.resolved;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.Position;
import dev.weft.sql.Span;
import java.util.function.Supplier;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Where in a statement, or in a view's text, something was written. */
public record SourceLocation(String sql, int offset) {
  public static SourceLocation of(Span span) {
    return new SourceLocation(span.sql(), span.start());
  }

  public WeftException error(ErrorCode code, String message) {
    return Position.of(sql, offset).error(code, message);
  }

  /** Runs a step whose errors do not yet say where they are. */
  public <T> T locating(Supplier<T> step) {
    try {
      return step.get();
    } catch (WeftException failure) {
      throw error(failure.code(), failure.getMessage());
    }
  }

  /** Calcite carries the offset as a column of line 1. */
  public SqlParserPos forCalcite() {
    return new SqlParserPos(1, offset + 1);
  }
}
