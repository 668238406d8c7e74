package dev.weft.ckbridge.input;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.RawBytes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Moves an INSERT's data between bytes and the lexer's text, without harm to binary strings. */
public final class InputText {
  private static final int LONGEST_VALUES = 64 << 20;

  private InputText() {}

  public static InputStream joined(String text, @Nullable InputStream rest) {
    InputStream first = new ByteArrayInputStream(RawBytes.encode(text));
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

  /** Bytes that are not UTF-8 are kept in the form of {@link RawBytes}. */
  static String decode(byte[] bytes) {
    return RawBytes.decode(ByteBuffer.wrap(bytes));
  }

  public static WeftException broken(IOException failure) {
    return new WeftException(
        ErrorCode.NETWORK_ERROR, "The data of the INSERT was cut off or damaged", failure);
  }
}
