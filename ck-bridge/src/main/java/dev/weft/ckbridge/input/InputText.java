package dev.weft.ckbridge.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.lexer.Token;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import org.jspecify.annotations.Nullable;

/** Moves an INSERT's data between bytes and the lexer's text, without harm to binary strings. */
public final class InputText {
  private static final int LONGEST_VALUES = 64 << 20;

  private InputText() {}

  public static InputStream joined(String text, @Nullable InputStream rest) {
    InputStream first = new ByteArrayInputStream(new Token(Token.Kind.STRING, text, 0, 0).bytes());
    return rest == null ? first : text.isEmpty() ? rest : new SequenceInputStream(first, rest);
  }

  public static String whole(InputStream data) throws IOException {
    byte[] bytes = data.readNBytes(LONGEST_VALUES + 1);
    if (bytes.length > LONGEST_VALUES) {
      throw new WeftException(
          ErrorCode.LIMIT_EXCEEDED,
          "VALUES may take up to 64 MiB; send more rows in another format, such as CSV or Native");
    }
    return decode(bytes);
  }

  /** Bytes that are not UTF-8 become the lone surrogates that {@link Token#bytes} turns back. */
  static String decode(byte[] bytes) {
    CharsetDecoder decoder = UTF_8.newDecoder();
    ByteBuffer input = ByteBuffer.wrap(bytes);
    CharBuffer text = CharBuffer.allocate(bytes.length);
    while (decoder.decode(input, text, true).isError()) {
      text.put((char) (0xDC00 | (input.get() & 0xFF)));
    }
    return text.flip().toString();
  }

  public static WeftException broken(IOException failure) {
    return new WeftException(
        ErrorCode.NETWORK_ERROR, "The data of the INSERT was cut off or damaged", failure);
  }
}
