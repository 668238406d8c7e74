package dev.weft.sql.mysql;

import dev.weft.block.collation.Collation;
import org.jspecify.annotations.Nullable;

/** What one of MySQL's own commands in an ALTER TABLE asks for. */
public sealed interface MySqlChange {
  record AddKey(TableKey key, boolean ifAbsent) implements MySqlChange {}

  record AddCheck(MySqlTable.Check check) implements MySqlChange {}

  /** Of a key or a check. */
  record Drop(String name, boolean foreign, boolean ifPresent) implements MySqlChange {}

  record RenameKey(String from, String to) implements MySqlChange {}

  /**
   * @param value in MySQL's dialect; empty to drop the default
   */
  record SetDefault(String column, String value) implements MySqlChange {}

  /**
   * @param converts whether the columns take the collation too
   */
  record Options(@Nullable Collation collation, boolean converts, long autoIncrement)
      implements MySqlChange {}
}
