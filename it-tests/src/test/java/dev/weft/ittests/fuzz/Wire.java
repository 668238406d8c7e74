package dev.weft.ittests.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.HexFormat;

/** Bytes being put together. Numbers are little-endian. */
final class Wire {
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

  Wire integer(long value, int width) {
    for (int index = 0; index < width; index++) {
      bytes.write((int) (value >>> (index * Byte.SIZE)));
    }
    return this;
  }

  Wire varints(long... values) {
    for (long value : values) {
      long rest = value;
      for (; rest >>> 7 != 0; rest >>>= 7) {
        bytes.write((int) rest | 0x80);
      }
      bytes.write((int) rest);
    }
    return this;
  }

  /** Each after its length. Both protocols write one below 128 alike. */
  Wire counted(String... texts) {
    for (String text : texts) {
      varints(text.getBytes(UTF_8).length).text(text);
    }
    return this;
  }

  Wire text(String text) {
    return raw(text.getBytes(UTF_8));
  }

  Wire hex(String digits) {
    return raw(HexFormat.of().parseHex(digits.replace(" ", "")));
  }

  Wire raw(byte[] more) {
    bytes.writeBytes(more);
    return this;
  }

  byte[] bytes() {
    return bytes.toByteArray();
  }
}
