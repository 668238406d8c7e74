package dev.weft.protocols.tcp;

import com.google.common.base.Splitter;
import dev.weft.block.codec.NativeInput;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.initiator.engine.OwnEngine;
import dev.weft.plan.trust.Login;
import java.util.List;

/**
 * A client's first packet.
 *
 * @param database empty for the user's default
 */
record Hello(String client, long major, long minor, int revision, String database, Login login) {
  /** The revision is the lower of the client's and the one offered. */
  static Hello read(NativeInput input, int offered) {
    if (input.varint() != Packet.HELLO) {
      throw new WeftException(
          ErrorCode.UNEXPECTED_PACKET_FROM_CLIENT,
          "This port speaks ClickHouse's native protocol; HTTP and MySQL have ports of their own");
    }
    Hello hello =
        new Hello(
            input.name(),
            input.longVarint(),
            input.longVarint(),
            Math.min(input.varint(), offered),
            input.name(),
            new Login(input.name(), input.name()));
    if (hello.revision < Revision.OLDEST) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "The client's protocol is older than revision " + Revision.OLDEST);
    }
    return hello.login.user().isEmpty()
        ? new Hello(
            hello.client,
            hello.major,
            hello.minor,
            hello.revision,
            hello.database,
            new Login(Login.DEFAULT.user(), hello.login.password()))
        : hello;
  }

  /** The same greeting, for a server. */
  Packet packet(String current) {
    return new Packet()
        .number(Packet.HELLO)
        .text(client)
        .number(major)
        .number(minor)
        .number(revision)
        .text(current)
        .text(login.user())
        .text(login.password());
  }

  Packet answer(OwnEngine.Identity identity, String nodeName) {
    List<Integer> version =
        Splitter.on('.').splitToStream(identity.version()).limit(3).map(Integer::valueOf).toList();
    return new Packet()
        .number(Packet.HELLO)
        .text("Weft")
        .number(version.get(0))
        .number(version.get(1))
        .number(revision)
        .text(identity.timeZone())
        .text(nodeName)
        .number(version.get(2));
  }
}
