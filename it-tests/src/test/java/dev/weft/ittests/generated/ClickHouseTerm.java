package dev.weft.ittests.generated;

import java.util.List;

/**
 * An expression in ClickHouse's dialect. ClickHouse decides its type, so the generator knows only
 * which functions take it.
 */
record ClickHouseTerm(Sql sql, Category category) {
  enum Category {
    INTEGER,
    /** A small multiple of a power of two, never -0, so that a sum does not depend on order. */
    FLOAT,
    DECIMAL,
    TEXT,
    DAY,
    TIME,
    TRUTH,
    /** An array of integers. */
    LIST,
    /** Of the round's {@link Family}. */
    FAMILY,
    /** Can be a key, but is given to no function. */
    OTHER,
    /** Can only be selected. */
    OPAQUE
  }

  ClickHouseTerm(String name, Category category) {
    this(Sql.of(name), category);
  }

  ClickHouseTerm qualified(String table) {
    return new ClickHouseTerm(table + "." + sql.weft(), category);
  }

  /** Whether ClickHouse can tell its values apart and sort them. */
  boolean isKey() {
    return category != Category.OPAQUE;
  }

  /** Joined by commas. Shrinking keeps their number, on which positions and set operations rely. */
  static Sql all(List<Sql> items) {
    return items.stream().reduce((left, right) -> Sql.of("$0, $1", left, right)).orElse(Sql.EMPTY);
  }
}
