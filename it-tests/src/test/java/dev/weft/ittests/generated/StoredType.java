package dev.weft.ittests.generated;

import com.google.common.base.Splitter;
import java.util.List;

/**
 * A column's type, and values of it as INSERT takes them. There are few, so that equal ones meet.
 */
record StoredType(String name, List<String> values) {
  /** The values have a semicolon and a blank between them. */
  StoredType(String name, String values) {
    this(name, split(values));
  }

  static List<String> split(String items) {
    return Splitter.on("; ").omitEmptyStrings().splitToList(items);
  }

  boolean isCollection() {
    return name.matches("(Array|Map|Tuple).*");
  }

  /** ClickHouse puts a NULL inside a collection first or last, depending on who asks. */
  boolean hasOneOrder() {
    return !isCollection() || !name.contains("Nullable");
  }

  /** This type, or the same under Nullable, LowCardinality or both. */
  StoredType wrapped(Dice dice) {
    StoredType type = this;
    if (!isCollection() && !name.startsWith("LowCardinality") && dice.percent(40)) {
      type = new StoredType("Nullable(" + name + ")", Scope.both(values, List.of("NULL")));
    }
    return name.matches("(Fixed)?String.*|UUID") && dice.percent(25)
        ? new StoredType("LowCardinality(" + type.name + ")", type.values)
        : type;
  }
}
