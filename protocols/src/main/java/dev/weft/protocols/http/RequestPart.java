package dev.weft.protocols.http;

import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.MessageToMessageDecoder;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.LastHttpContent;
import java.util.List;
import java.util.Objects;

/** A piece of a request. It holds no pooled buffer, so it may be dropped at any point. */
sealed interface RequestPart {
  record Head(HttpRequest request) implements RequestPart {}

  record Content(byte[] bytes, boolean last) implements RequestPart {}

  /** Bytes that are not HTTP, or exceed a limit. Nothing follows. */
  record Malformed(String cause) implements RequestPart {}

  final class Decoder extends MessageToMessageDecoder<HttpObject> {
    @Override
    protected void decode(ChannelHandlerContext context, HttpObject message, List<Object> parts) {
      if (message.decoderResult().isFailure()) {
        parts.add(
            new Malformed(Objects.toString(message.decoderResult().cause().getMessage(), "")));
      } else if (message instanceof HttpRequest request) {
        parts.add(new Head(request));
      } else if (message instanceof HttpContent content) {
        parts.add(
            new Content(
                ByteBufUtil.getBytes(content.content()), content instanceof LastHttpContent));
      }
    }
  }
}
