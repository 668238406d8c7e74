package dev.weft.sql.mysql;

import dev.weft.block.collation.Collation;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a table has of MySQL's DDL, apart from its columns.
 *
 * @param collation that of text columns which state none; null if the table was not made with
 *     MySQL's DDL, and in a syntax tree that states none
 * @param autoIncrement the least value that its AUTO_INCREMENT column is given; 0 if that is not
 *     stated
 */
public record MySqlTable(
    @Nullable Collation collation, List<TableKey> keys, List<Check> checks, long autoIncrement) {
  public static final MySqlTable NONE = new MySqlTable(null, List.of(), List.of(), 0);

  /**
   * @param condition in MySQL's dialect. Only a row for which it is false breaks it
   */
  public record Check(String name, String condition) {}

  public Optional<TableKey> primaryKey() {
    return keys.stream().filter(key -> key.kind() == TableKey.Kind.PRIMARY).findFirst();
  }

  public List<TableKey> uniqueKeys() {
    return keys.stream().filter(TableKey::unique).toList();
  }

  public MySqlTable withKeys(List<TableKey> others) {
    return new MySqlTable(collation, others, checks, autoIncrement);
  }

  public MySqlTable withChecks(List<Check> others) {
    return new MySqlTable(collation, keys, others, autoIncrement);
  }

  public MySqlTable under(Collation other) {
    return new MySqlTable(other, keys, checks, autoIncrement);
  }

  public MySqlTable countingFrom(long next) {
    return new MySqlTable(collation, keys, checks, next);
  }
}
