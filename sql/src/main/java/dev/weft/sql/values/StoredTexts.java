package dev.weft.sql.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.google.common.base.Utf8;
import dev.weft.block.collation.CharacterSet;
import dev.weft.block.collation.Collation;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.mysql.MySqlType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The limits of MySQL's strings: their length, their character set, and the syntax of JSON. */
public final class StoredTexts {
  /** MySQL nests JSON at most 100 deep. */
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(100)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .build();

  /** MySQL's latin1 is this, with the five bytes that it leaves out as control characters. */
  public static final Charset LATIN1 = Charset.forName("windows-1252");

  private static final BitSet IN_LATIN1 = latin1();

  private final MySqlType type;
  private final CharacterSet characters;

  /** Whether its limit counts characters, and not bytes. */
  private final boolean countsCharacters;

  private final long longest;

  public StoredTexts(MySqlType type) {
    this.type = type;
    characters = Objects.requireNonNullElse(type.collation(), Collation.SERVER).characterSet();
    countsCharacters = type.mostBytes() == 0 || characters.widest() == 1;
    longest = type.mostBytes() == 0 ? type.length() : type.mostBytes();
  }

  private static BitSet latin1() {
    BitSet all = new BitSet();
    for (int code = 0; code <= 0xFF; code++) {
      char character = new String(new byte[] {(byte) code}, LATIN1).charAt(0);
      all.set(character == '\uFFFD' ? code : character);
    }
    return all;
  }

  /**
   * Whether the column stores just these bytes for them. It allocates nothing, unless the type is
   * JSON.
   */
  public boolean holdsAsIs(byte[] data, int start, int end) {
    return (characters == CharacterSet.BINARY
            ? end - start <= longest
            : fittingEnd(data, start, end) == end)
        && !(trims() && end > start && data[end - 1] == ' ')
        && (type.name() != MySqlType.Name.JSON || malformation(data, start, end) == null);
  }

  byte[] stored(byte[] text) {
    int end =
        characters == CharacterSet.BINARY
            ? (int) Math.min(text.length, longest)
            : fittingEnd(text, 0, text.length);
    if (end < 0) {
      throw new WeftException(
          ErrorCode.INCORRECT_VALUE,
          "the bytes "
              + HexFormat.ofDelimiter(" ")
                  .withUpperCase()
                  .formatHex(text, ~end, Math.min(text.length, ~end + 4))
              + " are no character of "
              + characters.sql());
    }
    for (int index = end; index < text.length; index++) {
      // Blanks that do not fit are dropped.
      if (characters == CharacterSet.BINARY
          || !(text[index] == ' ' || (text[index] >= '\t' && text[index] <= '\r'))) {
        throw new WeftException(
            ErrorCode.DATA_TOO_LONG, StoredValues.quoted(text) + " is too long for " + type.sql());
      }
    }
    while (trims() && end > 0 && text[end - 1] == ' ') {
      end--;
    }
    String malformation = type.name() == MySqlType.Name.JSON ? malformation(text, 0, end) : null;
    if (malformation != null) {
      throw new WeftException(
          ErrorCode.INVALID_JSON,
          StoredValues.quoted(text) + " is not valid JSON: " + malformation);
    }
    int length = type.name() == MySqlType.Name.BINARY ? type.length() : end;
    return length == text.length ? text : Arrays.copyOf(text, length);
  }

  private boolean trims() {
    return type.name() == MySqlType.Name.CHAR;
  }

  /**
   * Where the characters end that fit; or the complement of where one starts that the character set
   * lacks.
   */
  private int fittingEnd(byte[] data, int start, int end) {
    int at = start;
    for (long count = 0; at < end && count < longest; count++) {
      int width = data[at] >= 0 ? 1 : width(data, at, end);
      if (width == 0) {
        return ~at;
      }
      if (!countsCharacters && at + width - start > longest) {
        break;
      }
      at += width;
    }
    return at;
  }

  /** That of a character beyond ASCII; 0 if it is malformed, or not in the character set. */
  private int width(byte[] data, int at, int end) {
    int width = Integer.numberOfLeadingZeros(~data[at] << 24);
    if (width < 2 || width > 4 || at + width > end || !Utf8.isWellFormed(data, at, width)) {
      return 0;
    }
    int character = data[at] & (0x7F >> width);
    for (int index = 1; index < width; index++) {
      character = character << 6 | (data[at + index] & 0x3F);
    }
    return (characters == CharacterSet.LATIN1
            ? IN_LATIN1.get(character)
            : width <= characters.widest())
        ? width
        : 0;
  }

  /** Null if the text is one JSON value. */
  private static @Nullable String malformation(byte[] data, int start, int end) {
    // Given bytes, the parser would guess their encoding.
    try (JsonParser parser = JSON.createParser(new String(data, start, end - start, UTF_8))) {
      if (parser.nextToken() == null) {
        return "it is empty";
      }
      parser.skipChildren();
      return parser.nextToken() == null ? null : "it has several values";
    } catch (StreamConstraintsException _) {
      return "it nests too deeply, or has too long a number";
    } catch (JsonProcessingException failure) {
      return "it is malformed at about character " + failure.getLocation().getCharOffset();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
