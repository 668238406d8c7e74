package dev.weft.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.HexFormat;

/**
 * Lets a Java string hold bytes that are not UTF-8, as SQL's strings can: the byte NN is the lone
 * surrogate U+DCNN.
 */
public final class RawBytes {
  private static final int FIRST = 0xDC00;
  private static final int REPLACEMENT = 0xFFFD;

  private RawBytes() {}

  public static char of(int value) {
    return (char) (value < 0x80 ? value : FIRST | value);
  }

  public static boolean areIn(CharSequence text) {
    return text.codePoints().anyMatch(RawBytes::isRaw);
  }

  /** Decodes a buffer that has an array. */
  public static String decode(ByteBuffer bytes) {
    String plain =
        new String(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining(), UTF_8);
    if (plain.indexOf(REPLACEMENT) < 0) {
      return plain;
    }
    CharBuffer text = CharBuffer.allocate(bytes.remaining());
    CharsetDecoder decoder = UTF_8.newDecoder();
    while (decoder.decode(bytes, text, true).isError()) {
      text.put(of(Byte.toUnsignedInt(bytes.get())));
    }
    return text.flip().toString();
  }

  public static byte[] encode(String text) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(text.length());
    text.codePoints()
        .forEach(
            character -> {
              if (character < 0x80 || isRaw(character)) {
                bytes.write(character);
              } else {
                bytes.writeBytes(Character.toString(character).getBytes(UTF_8));
              }
            });
    return bytes.toByteArray();
  }

  /** A literal in MySQL's dialect. */
  public static String inMySql(String text) {
    return UTF_8.newEncoder().canEncode(text)
        ? "'" + text.replace("\\", "\\\\").replace("'", "''").replace("\n", "\\n") + "'"
        : "x'" + HexFormat.of().formatHex(encode(text)) + "'";
  }

  private static boolean isRaw(int character) {
    return (character & ~0xFF) == FIRST;
  }
}
