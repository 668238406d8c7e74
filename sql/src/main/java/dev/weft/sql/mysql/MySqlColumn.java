package dev.weft.sql.mysql;

import dev.weft.block.collation.Collation;

/**
 * What a column that was declared with one of MySQL's types has beyond ClickHouse's declaration.
 *
 * @param defaultExpression in MySQL's dialect; empty if there is none, or if ClickHouse's
 *     declaration has it, as it does a constant and the current time
 * @param generated the expression that always gives the value, in MySQL's dialect; or empty
 * @param virtual whether that was declared VIRTUAL. The value is stored all the same
 */
public record MySqlColumn(
    MySqlType type,
    boolean autoIncrement,
    boolean onUpdateNow,
    String defaultExpression,
    String generated,
    boolean virtual) {
  public MySqlColumn withType(MySqlType other) {
    return new MySqlColumn(
        other, autoIncrement, onUpdateNow, defaultExpression, generated, virtual);
  }

  public MySqlColumn withExpressions(String otherDefault, String otherGenerated) {
    return new MySqlColumn(type, autoIncrement, onUpdateNow, otherDefault, otherGenerated, virtual);
  }

  /** With its table's collation, if it is text and states none. */
  public MySqlColumn inheriting(Collation collation) {
    return type.name().isText() && type.collation() == null
        ? withType(type.under(collation))
        : this;
  }

  /** Whether the stored type says all of it. */
  public boolean addsNothing() {
    boolean plain =
        switch (type.name()) {
          case TINYINT, SMALLINT, INT, BIGINT -> type.length() == MySqlType.UNSTATED;
          case FLOAT, DOUBLE -> type.length() == MySqlType.UNSTATED && !type.unsigned();
          case DECIMAL -> !type.unsigned();
          case DATE, DATETIME -> true;
          default -> false;
        };
    return plain && !type.zerofill() && equals(new MySqlColumn(type, false, false, "", "", false));
  }
}
