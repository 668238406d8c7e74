package dev.weft.protocols.mysql;

import dev.weft.protocols.port.ClientChannel;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The file of a LOAD DATA LOCAL. The client is asked for it at the first read, and sends it as
 * packets, up to an empty one.
 */
final class LocalFile extends InputStream {
  private static final int REQUEST = 0xFB;

  private final ClientChannel<Packet> channel;
  private final PacketWriter packets;
  private final String path;
  private final Duration patience;
  private ByteBuffer rest = ByteBuffer.allocate(0);
  private boolean asked;
  private boolean ended;

  LocalFile(ClientChannel<Packet> channel, PacketWriter packets, String path, Duration patience) {
    this.channel = channel;
    this.packets = packets;
    this.path = path;
    this.patience = patience;
  }

  @Override
  public int read() throws IOException {
    return hasMore() ? Byte.toUnsignedInt(rest.get()) : -1;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (length > 0 && !hasMore()) {
      return -1;
    }
    int count = Math.min(length, rest.remaining());
    rest.get(into, offset, count);
    return count;
  }

  private boolean hasMore() throws IOException {
    if (!asked) {
      asked = true;
      packets.begin().int1(REQUEST).text(path).end();
      packets.flush();
    }
    while (!rest.hasRemaining() && !ended) {
      Packet packet = receive();
      byte[] payload = packet == null ? null : packet.payload();
      ended = payload == null || payload.length == 0;
      if (packet == null || payload == null) {
        // The two sides are out of step.
        channel.close();
        throw new IOException("The client did not send all of " + path);
      }
      packets.answer(packet);
      rest = ByteBuffer.wrap(payload);
    }
    return rest.hasRemaining();
  }

  private @Nullable Packet receive() {
    try {
      return channel.receive(patience);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      return null;
    }
  }

  /**
   * A client reads no answer until it has sent the whole file, so this skips what a failed
   * statement has left.
   */
  void finish() {
    try {
      while (asked && hasMore()) {
        rest.position(rest.limit());
      }
    } catch (IOException _) {
      // The connection is closed, and the statement has failed.
    }
  }
}
