package dev.weft.protocols.mysql;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.ssl.SslContext;
import java.util.List;

/**
 * Starts TLS if a client's first packet asks for it. The client's next bytes follow without
 * waiting, so this cannot be left to the connection's thread.
 */
final class TlsUpgrade extends ByteToMessageDecoder {
  /** The size of an SSL request, which is a login packet cut short before the user's name. */
  private static final int REQUEST_BYTES = 32;

  private final SslContext tls;

  TlsUpgrade(SslContext tls) {
    this.tls = tls;
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf input, List<Object> output) {
    if (input.readableBytes() < Packet.HEADER_BYTES + REQUEST_BYTES) {
      return;
    }
    int start = input.readerIndex();
    if (input.getUnsignedMediumLE(start) == REQUEST_BYTES
        && new Capabilities(input.getIntLE(start + Packet.HEADER_BYTES)).has(Capabilities.SSL)) {
      context.fireChannelRead(input.readRetainedSlice(Packet.HEADER_BYTES + REQUEST_BYTES));
      context.pipeline().addAfter(context.name(), "tls", tls.newHandler(context.alloc()));
    }
    context.pipeline().remove(this);
  }
}
