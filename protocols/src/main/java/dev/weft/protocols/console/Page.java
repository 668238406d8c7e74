package dev.weft.protocols.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.plan.codec.MessageCodec;

/** The whole body of an answer. */
public record Page(String contentType, byte[] body) {
  static Page text(String text) {
    return new Page("text/plain; charset=UTF-8", text.getBytes(UTF_8));
  }

  static Page json(Object value) {
    return new Page("application/json", MessageCodec.encode(value));
  }
}
