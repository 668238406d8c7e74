package dev.weft.shuffle.exchange;

import dev.weft.shuffle.wire.Connection;
import dev.weft.shuffle.wire.Frame;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/**
 * A link over one connection. A frame that cannot be written loses the connection, which fails the
 * exchange, so only the end is waited for.
 */
record RemoteLink(Connection connection, boolean alwaysCompress) implements Link {
  @Override
  public Form form() {
    return alwaysCompress || connection.distant() ? Form.COMPRESSED : Form.PLAIN;
  }

  @Override
  public void block(Route route, BlockInTransit inTransit) {
    BlockInTransit.Encoded encoded = (BlockInTransit.Encoded) inTransit;
    ByteBuffer header = route.header(Integer.BYTES).putInt(encoded.plainLength()).flip();
    var _ = connection.send(Frame.Kind.BLOCK, header, encoded.bytes());
  }

  @Override
  public CompletableFuture<?> end(Route route, long blocks) {
    return connection.send(Frame.Kind.END, route.header(Long.BYTES).putLong(blocks).flip());
  }

  @Override
  public void credit(Route route, long bytes) {
    var _ = connection.send(Frame.Kind.CREDIT, route.header(Long.BYTES).putLong(bytes).flip());
  }

  @Override
  public void unwanted(Route route) {
    var _ = connection.send(Frame.Kind.UNWANTED, route.header(0).flip());
  }

  /** Decodes a received frame into the matching call on the local link. */
  static void deliver(Frame frame, Link local) {
    ByteBuffer body = frame.body();
    Route route = Route.read(body);
    switch (frame.kind()) {
      case BLOCK -> {
        int plainLength = body.getInt();
        local.block(route, new BlockInTransit.Encoded(body.slice(), plainLength));
      }
      case END -> {
        var _ = local.end(route, body.getLong());
      }
      case CREDIT -> local.credit(route, body.getLong());
      case UNWANTED -> local.unwanted(route);
      case HELLO, HEARTBEAT, REQUEST, REPLY, FAILURE ->
          throw new IllegalArgumentException("Not a frame of an exchange: " + frame.kind());
    }
  }
}
