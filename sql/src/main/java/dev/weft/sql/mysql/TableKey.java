package dev.weft.sql.mysql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One of MySQL's keys. Only a PRIMARY or a UNIQUE one limits the rows.
 *
 * @param name in a syntax tree, empty if it was not given
 * @param reference that of a FOREIGN key
 */
public record TableKey(Kind kind, String name, List<Part> parts, @Nullable Reference reference) {
  public static final String PRIMARY_NAME = "PRIMARY";

  /** That under which ClickHouse's sorting key is listed. */
  public static final String SORTING_NAME = "sorting_key";

  public enum Kind {
    PRIMARY,
    UNIQUE,
    INDEX,
    FULLTEXT,
    FOREIGN
  }

  /**
   * @param prefix how many characters of a text, or bytes of a binary string, count; 0 for all
   */
  public record Part(String column, int prefix) {}

  /**
   * @param database empty for that of the key's own table
   */
  public record Reference(
      String database, String table, List<String> columns, Action onDelete, Action onUpdate) {}

  public enum Action {
    RESTRICT,
    NO_ACTION,
    CASCADE,
    SET_NULL,
    SET_DEFAULT;

    /** Whether MySQL would change the rows that refer. */
    public boolean cascades() {
      return this != RESTRICT && this != NO_ACTION;
    }

    public String sql() {
      return name().replace('_', ' ');
    }
  }

  public boolean unique() {
    return kind == Kind.PRIMARY || kind == Kind.UNIQUE;
  }

  public List<String> columns() {
    return parts.stream().map(Part::column).toList();
  }

  public TableKey named(String other) {
    return new TableKey(kind, other, parts, reference);
  }

  public TableKey withParts(List<Part> others) {
    return new TableKey(kind, name, others, reference);
  }
}
