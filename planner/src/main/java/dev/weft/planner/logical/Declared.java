package dev.weft.planner.logical;

import com.google.common.collect.Sets;
import dev.weft.block.collation.Collation;
import dev.weft.sql.mysql.MySqlType;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What MySQL knows of a value beyond its stored type. Only binders read it.
 *
 * @param type that of a column whose value it is, or a TIME's or a JSON value's; otherwise null
 * @param collation null unless it is text
 * @param coercibility where two collations meet, the one with the lower number counts
 * @param values all that the text can be, if they are few and known; otherwise null
 */
public record Declared(
    @Nullable MySqlType type,
    @Nullable Collation collation,
    int coercibility,
    @Nullable Set<String> values) {
  public static final int EXPLICIT = 0;
  public static final int OF_COLUMN = 2;
  public static final int OF_LITERAL = 4;
  public static final Declared NOTHING = new Declared(null, null, 6, null);

  /** Text of ClickHouse's. */
  public static final Declared BYTES = text(Collation.OF_STRING, OF_COLUMN);

  private static final int MOST_VALUES = 100;

  public static Declared text(Collation collation, int coercibility) {
    return new Declared(null, collation, coercibility, null);
  }

  public static Declared of(MySqlType type) {
    return new Declared(type, type.collation(), OF_COLUMN, null);
  }

  /** For a value that is computed from this one. */
  public Declared changed() {
    return new Declared(null, collation, coercibility, null);
  }

  public Declared withoutValues() {
    return new Declared(type, collation, coercibility, null);
  }

  /**
   * For a value that is this one or the other. Of two collations that MySQL would not mix, it takes
   * the binary one.
   */
  public Declared or(Declared other) {
    Set<String> both =
        values == null || other.values == null || values.size() + other.values.size() > MOST_VALUES
            ? null
            : Set.copyOf(Sets.union(values, other.values));
    return new Declared(
        Objects.equals(type, other.type) ? type : null,
        collation == null
            ? other.collation
            : other.collation == null ? collation : beside(other).orElse(Collation.UTF8MB4_BIN),
        Math.min(
            collation == null ? NOTHING.coercibility : coercibility,
            other.collation == null ? NOTHING.coercibility : other.coercibility),
        both);
  }

  /**
   * The collation under which two texts compare, by MySQL's rules; empty if it does not mix them.
   */
  public Optional<Collation> beside(Declared other) {
    Collation own = Objects.requireNonNullElse(collation, Collation.OF_STRING);
    Collation theirs = Objects.requireNonNullElse(other.collation, Collation.OF_STRING);
    if (own == theirs || coercibility != other.coercibility) {
      return Optional.of(coercibility <= other.coercibility ? own : theirs);
    }
    if (own == Collation.BINARY || theirs == Collation.BINARY) {
      return Optional.of(Collation.BINARY);
    }
    if (own.characterSet() != theirs.characterSet()) {
      return Optional.of(own.characterSet().compareTo(theirs.characterSet()) > 0 ? own : theirs);
    }
    return coercibility == EXPLICIT
        ? Optional.empty()
        : Stream.of(own, theirs)
            .filter(each -> !each.folds())
            .min(Comparator.comparing(Collation::pads));
  }
}
