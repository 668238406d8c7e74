package dev.weft.ittests.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeWriter;
import dev.weft.plan.codec.MessageCodec;
import dev.weft.plan.message.ClientRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.Request;
import dev.weft.plan.message.TaskId;
import dev.weft.plan.message.TrafficRequest;
import dev.weft.plan.trust.Trust;
import dev.weft.shuffle.wire.Frame;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import net.jpountz.lz4.LZ4Factory;

/** What processes send each other. No frame here makes its receiver call an address. */
final class ShuffleTraffic {
  static final TaskId SENDER = new TaskId("fuzz", 1, 0, 0);
  static final TaskId RECEIVER = new TaskId("fuzz", 2, 0, 0);
  static final NodeAddress CALLER = new NodeAddress("fuzz", "127.0.0.1", 0);

  /** In the reply to the last request. */
  static final String LAST_WORDS = "ClientReply.Port";

  private static final int CHALLENGE_BYTES = 32;

  private static final List<Request<?>> REQUESTS =
      List.of(
          new TrafficRequest(),
          new ClientRequest.ListConnections("default"),
          new ClientRequest.KillQuery("default", "fuzz"),
          new QueryRequest.Progress("fuzz"),
          new QueryRequest.FilterPart(SENDER, 1, new byte[] {1, 2, 3}),
          new QueryRequest.Cancel("fuzz"),
          new ClientRequest.FindBucketPort());

  private ShuffleTraffic() {}

  static Socket prove(Socket socket, Trust trust) throws IOException {
    byte[] challenge = new byte[CHALLENGE_BYTES];
    socket.getOutputStream().write(challenge);
    socket
        .getOutputStream()
        .write(
            trust
                .derive("caller", challenge, socket.getInputStream().readNBytes(CHALLENGE_BYTES))
                .asBytes());
    return socket;
  }

  /** The frames of a connection that brings two blocks, and requests. */
  static List<byte[]> frames(List<Field> fields) {
    byte[] block = NativeWriter.toBytes(fields, Samples.block(fields, 20));
    List<byte[]> frames = new ArrayList<>();
    frames.add(frame(Frame.Kind.HELLO, MessageCodec.pack(CALLER)));
    frames.add(frame(Frame.Kind.HEARTBEAT));
    frames.add(frame(Frame.Kind.BLOCK, route(), Ints.toByteArray(0), block));
    frames.add(
        frame(
            Frame.Kind.BLOCK,
            route(),
            Ints.toByteArray(block.length),
            LZ4Factory.safeInstance().fastCompressor().compress(block)));
    frames.add(frame(Frame.Kind.END, route(), Longs.toByteArray(2)));
    frames.add(frame(Frame.Kind.CREDIT, route(), Longs.toByteArray(1000)));
    frames.add(frame(Frame.Kind.UNWANTED, route()));
    frames.add(frame(Frame.Kind.REPLY, Longs.toByteArray(-1), MessageCodec.pack(new Reply.Done())));
    REQUESTS.forEach(
        request ->
            frames.add(
                frame(Frame.Kind.REQUEST, Longs.toByteArray(1), MessageCodec.pack(request))));
    return frames;
  }

  /** Most damaged frames get their right length, or nothing after the header would be read. */
  static byte[] damaged(List<Field> fields, Mutator mutator) {
    List<byte[]> frames = mutator.damageOne(frames(fields));
    if (!mutator.oneIn(5)) {
      frames.stream()
          .filter(frame -> frame.length > Integer.BYTES)
          .forEach(frame -> ByteBuffer.wrap(frame).putInt(frame.length - Integer.BYTES - 1));
    }
    return Mutator.joined(frames);
  }

  private static byte[] route() {
    byte[] query = SENDER.query().getBytes(UTF_8);
    ByteBuffer route =
        ByteBuffer.allocate(Short.BYTES + query.length + 6 * Integer.BYTES)
            .putShort((short) query.length)
            .put(query);
    for (TaskId task : List.of(SENDER, RECEIVER)) {
      route.putInt(task.stage()).putInt(task.task()).putInt(task.attempt());
    }
    return route.array();
  }

  @SuppressWarnings("EnumOrdinal") // It is the kind's number on the wire.
  private static byte[] frame(Frame.Kind kind, byte[]... parts) {
    byte[] body = Bytes.concat(parts);
    return new Wire()
        .raw(Ints.toByteArray(body.length))
        .integer(kind.ordinal(), 1)
        .raw(body)
        .bytes();
  }
}
