package dev.weft.initiator.insert;

import dev.weft.ckbridge.input.InputText;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of an INSERT's rows. If they are few they are kept, so that the INSERT can begin again.
 * For one thread.
 */
final class InsertData {
  private static final int MOST_KEPT = 1 << 20;

  private static final int MOST_SHORT = 256 << 10;

  private final String text;
  private final @Nullable InputStream sent;
  private byte @Nullable [] head;

  /**
   * @param text the part of them that is in the statement
   */
  InsertData(String text, @Nullable InputStream sent) {
    this.text = text;
    this.sent = sent;
  }

  /** Reads ahead, to see whether they end soon. */
  boolean areKept() throws IOException {
    if (head == null) {
      head = sent == null ? new byte[0] : sent.readNBytes(MOST_KEPT + 1);
    }
    return head.length <= MOST_KEPT;
  }

  boolean isShort() {
    return sent == null && text.length() <= MOST_SHORT;
  }

  InputStream open() {
    if (head == null) {
      return InputText.joined(text, sent);
    }
    InputStream first = new ByteArrayInputStream(head);
    return InputText.joined(
        text, head.length <= MOST_KEPT ? first : new SequenceInputStream(first, sent));
  }
}
