package dev.weft.protocols.http;

import dev.weft.block.text.TextBuffer;

/** Writes a string's bytes as ClickHouse's text formats do. */
final class Escapes {
  private Escapes() {}

  static void tabSeparated(byte[] bytes, int length, TextBuffer text) {
    for (int index = 0; index < length; index++) {
      int escape = "\b\f\n\r\t\0\\'".indexOf(bytes[index] & 0xFF);
      if (escape >= 0) {
        text.appendByte('\\');
      }
      text.appendByte(escape >= 0 ? "bfnrt0\\'".charAt(escape) : bytes[index]);
    }
  }

  static void csv(byte[] bytes, int length, TextBuffer text) {
    text.appendByte('"');
    for (int index = 0; index < length; index++) {
      if (bytes[index] == '"') {
        text.appendByte('"');
      }
      text.appendByte(bytes[index]);
    }
    text.appendByte('"');
  }

  static void json(byte[] bytes, int length, TextBuffer text) {
    text.appendByte('"');
    for (int index = 0; index < length; index++) {
      int next = bytes[index] & 0xFF;
      int escape = "\b\f\n\r\t\\/\"".indexOf(next);
      if (escape >= 0) {
        text.appendByte('\\');
        text.appendByte("bfnrt\\/\"".charAt(escape));
      } else if (next < ' ') {
        text.appendAscii(next < 16 ? "\\u000" : "\\u001");
        text.appendByte("0123456789ABCDEF".charAt(next % 16));
      } else if (next == 0xE2
          && index + 2 < length
          && bytes[index + 1] == (byte) 0x80
          && (bytes[index + 2] & 0xFE) == 0xA8) {
        // The separators of lines and of paragraphs, which would end a string in JavaScript.
        text.appendAscii(bytes[index + 2] == (byte) 0xA8 ? "\\u2028" : "\\u2029");
        index += 2;
      } else {
        text.appendByte(next);
      }
    }
    text.appendByte('"');
  }
}
