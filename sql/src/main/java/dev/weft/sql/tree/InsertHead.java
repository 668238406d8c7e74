package dev.weft.sql.tree;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.util.List;

/**
 * An INSERT, up to its rows.
 *
 * @param columns empty for all
 * @param clauses the settings before the rows, and those that end a SELECT
 * @param dataStart the offset in the text where the rows, or the SELECT, begin
 * @param onDuplicate without an update that follows VALUES, which is found only once the rows have
 *     been read
 */
public record InsertHead(
    Expression.Name table,
    List<String> columns,
    Clauses clauses,
    Source source,
    int dataStart,
    OnDuplicate onDuplicate) {
  public InsertHead(
      Expression.Name table, List<String> columns, Clauses clauses, Source source, int dataStart) {
    this(table, columns, clauses, source, dataStart, OnDuplicate.FAIL);
  }

  public sealed interface Source
      permits Source.Values, Source.Row, Source.Format, Source.Select, LoadedFile {
    record Values() implements Source {}

    /** The one row of {@code INSERT ... SET}, as it would follow VALUES. */
    record Row(String values) implements Source {}

    record Format(String name) implements Source {}

    record Select(Statement.Select select) implements Source {}
  }

  /** Whether rows follow the head, and not a query. */
  public boolean hasData() {
    return source instanceof Source.Values || source instanceof Source.Format;
  }

  public InsertHead withUpdate(String update) {
    if (!update.isEmpty() && onDuplicate.mode() == OnDuplicate.Mode.REPLACE) {
      throw new WeftException(
          ErrorCode.SYNTAX_ERROR, "Syntax error: REPLACE takes no ON DUPLICATE KEY UPDATE");
    }
    return new InsertHead(
        table, columns, clauses, source, dataStart, new OnDuplicate(onDuplicate.mode(), update));
  }

  public InsertHead with(Source other) {
    return new InsertHead(table, columns, clauses, other, dataStart, onDuplicate);
  }
}
