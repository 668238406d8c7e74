package dev.weft.block.collation;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Enums;
import dev.weft.block.column.Column;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.Excerpt;
import dev.weft.block.error.WeftException;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How text compares. The first of each character set is its usual one. The catalog stores their
 * names.
 */
public enum Collation {
  BINARY(63, Weighting.BYTES, false),
  UTF8MB4_GENERAL_CI(45, Weighting.GENERAL, true),
  UTF8MB4_BIN(46, Weighting.BYTES, true),
  UTF8MB4_UNICODE_CI(224, Weighting.UCA_400, true),
  UTF8MB4_UNICODE_520_CI(246, Weighting.UCA_520, true),
  UTF8MB4_0900_AI_CI(255, Weighting.UCA_900_PRIMARY, false),
  UTF8MB4_0900_AS_CI(305, Weighting.UCA_900_SECONDARY, false),
  UTF8MB4_0900_AS_CS(278, Weighting.UCA_900_TERTIARY, false),
  UTF8MB4_0900_BIN(309, Weighting.BYTES, false),
  UTF8MB4_NOPAD_BIN(1070, Weighting.BYTES, false),
  UTF8MB3_GENERAL_CI(33, Weighting.GENERAL, true),
  UTF8MB3_BIN(83, Weighting.BYTES, true),
  UTF8MB3_UNICODE_CI(192, Weighting.UCA_400, true),
  UTF8MB3_UNICODE_520_CI(214, Weighting.UCA_520, true),
  ASCII_GENERAL_CI(11, Weighting.GENERAL, true),
  ASCII_BIN(65, Weighting.BYTES, true),
  LATIN1_SWEDISH_CI(8, Weighting.SWEDISH, true),
  LATIN1_BIN(47, Weighting.BYTES, true);

  /** That of a column whose table and database name none, and of a connection. */
  public static final Collation SERVER = UTF8MB4_GENERAL_CI;

  /** That of ClickHouse's String. */
  public static final Collation OF_STRING = UTF8MB4_0900_BIN;

  /**
   * These begin the names of the SQL functions that an embedded engine makes when a statement first
   * calls them.
   */
  public static final String KEY_FUNCTION = "weft_collation_key_";

  public static final String FOLD_FUNCTION = "weft_collation_fold_";

  private final int id;
  private final Weighting weighting;
  private final boolean pads;

  Collation(int id, Weighting weighting, boolean pads) {
    this.id = id;
    this.weighting = weighting;
    this.pads = pads;
  }

  public static Optional<Collation> find(String name) {
    return Enums.getIfPresent(Collation.class, Ascii.toUpperCase(name).replace("UTF8_", "UTF8MB3_"))
        .toJavaUtil();
  }

  public static Collation named(String name) {
    return find(name)
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "The collation "
                        + Excerpt.of(name, 64)
                        + " is not supported; SHOW COLLATION lists those that are"));
  }

  /** MySQL's number for it. */
  public int id() {
    return id;
  }

  /** Whether trailing spaces do not count. */
  public boolean pads() {
    return pads;
  }

  public String sql() {
    return Ascii.toLowerCase(name());
  }

  public CharacterSet characterSet() {
    return this == BINARY
        ? CharacterSet.BINARY
        : CharacterSet.valueOf(name().substring(0, name().indexOf('_')));
  }

  /** Whether text is its own key. */
  public boolean comparesBytes() {
    return !folds() && !pads;
  }

  /** Whether different characters may be equal. */
  public boolean folds() {
    return weighting != Weighting.BYTES;
  }

  public boolean ignoresCase() {
    return name().endsWith("_CI");
  }

  /** The first collation that compares as this one does. */
  public Collation canonical() {
    return Stream.of(values())
        .filter(other -> other.weighting == weighting && other.pads == pads)
        .findFirst()
        .orElseThrow();
  }

  /** Texts compare as the bytes of their keys do. */
  public TextMapping keying() {
    return new TextMapping(weighting.levels(), pads);
  }

  /**
   * Replaces each character by one that stands for all its equals, for searches that go a character
   * at a time.
   */
  public TextMapping folding() {
    return new TextMapping(weighting.folding(), false);
  }

  public byte[] key(byte[] text) {
    return comparesBytes() ? text : keying().apply(text);
  }

  public Column keys(Column texts) {
    return comparesBytes() ? texts : keying().apply(texts);
  }

  /**
   * ClickHouse's SQL for a String's key. It may call a function that lasts only as long as the
   * process, so no stored definition may hold it.
   */
  public String keySql(String text) {
    return folds()
        ? KEY_FUNCTION + canonical().sql() + "(" + text + ")"
        : pads ? "concat(trimRight(" + text + "), ' ')" : text;
  }

  public String foldSql(String text) {
    return folds() ? FOLD_FUNCTION + canonical().sql() + "(" + text + ")" : text;
  }

  /**
   * Whether a text equals no other, but for trailing spaces. So it is with digits and punctuation,
   * unless a UCA collation ignores a character among them.
   */
  public boolean setsApart(String text) {
    return !folds()
        || (weighting == Weighting.GENERAL
            && CharMatcher.inRange(' ', '@').or(CharMatcher.is('_')).matchesAllOf(text));
  }
}
