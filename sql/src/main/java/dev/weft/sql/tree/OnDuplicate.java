package dev.weft.sql.tree;

import dev.weft.sql.Span;
import java.util.List;

/**
 * What an INSERT does with a row that repeats a unique key.
 *
 * @param update the text of ON DUPLICATE KEY UPDATE, with any row alias before it; or empty
 */
public record OnDuplicate(Mode mode, String update) {
  public static final OnDuplicate FAIL = new OnDuplicate(Mode.FAIL, "");

  /** With an update, it says what becomes of a row whose update repeats another key. */
  public enum Mode {
    FAIL,
    IGNORE,
    REPLACE
  }

  /**
   * The parsed text of an update.
   *
   * @param alias the name of the row that was to be inserted; or empty
   * @param columns other names for that row's values; or none
   */
  public record Update(
      Span span, String alias, List<String> columns, List<Ddl.ColumnValue> assignments)
      implements Node {}

  public boolean updates() {
    return !update.isEmpty();
  }

  /** Whether it may change or remove rows that the table has. */
  public boolean overwrites() {
    return updates() || mode == Mode.REPLACE;
  }
}
