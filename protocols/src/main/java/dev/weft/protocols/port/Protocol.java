package dev.weft.protocols.port;

import dev.weft.block.error.WeftException;
import dev.weft.initiator.session.ClientConnection;
import io.netty.channel.ChannelPipeline;

/** One way of talking to clients, whose bytes are decoded into messages of type {@code M}. */
public interface Protocol<M> {
  Class<M> messageClass();

  /** How many messages may wait before the socket is left unread. */
  int mostWaitingMessages();

  void addCodecs(ChannelPipeline pipeline);

  /** Talks to a client until the connection should close. */
  void serve(ClientChannel<M> channel, ClientConnection connection) throws InterruptedException;

  /** Tells a client why it is not served. */
  void refuse(ClientChannel<M> channel, WeftException reason);
}
