package dev.weft.block.collation;

import com.google.common.base.Ascii;
import com.google.common.base.Enums;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.Excerpt;
import dev.weft.block.error.WeftException;
import java.util.List;
import java.util.stream.Stream;

/** Which characters a column takes. Text is stored as UTF-8 in all of them. */
public enum CharacterSet {
  BINARY(1),
  ASCII(1),
  LATIN1(1),
  UTF8MB3(3),
  UTF8MB4(4);

  private final int widest;

  CharacterSet(int widest) {
    this.widest = widest;
  }

  public static CharacterSet named(String name) {
    String upper = Ascii.toUpperCase(name);
    return Enums.getIfPresent(CharacterSet.class, upper.equals("UTF8") ? "UTF8MB3" : upper)
        .toJavaUtil()
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "The character set "
                        + Excerpt.of(name, 64)
                        + " is not supported; use utf8mb4"));
  }

  /** The most bytes of a character in MySQL. */
  public int widest() {
    return widest;
  }

  public String sql() {
    return Ascii.toLowerCase(name());
  }

  public Collation usualCollation() {
    return collations().getFirst();
  }

  public Collation binaryCollation() {
    return this == BINARY ? Collation.BINARY : Collation.valueOf(name() + "_BIN");
  }

  private List<Collation> collations() {
    return Stream.of(Collation.values())
        .filter(collation -> collation.characterSet() == this)
        .toList();
  }
}
