package dev.weft.ittests.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.block.Field;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.codec.NativeInput;
import dev.weft.block.codec.NativeReader;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.column.Columns;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.CompressedFrames;
import dev.weft.plan.codec.MessageCodec;
import dev.weft.plan.message.Reply;
import dev.weft.plan.message.Request;
import dev.weft.shuffle.exchange.ExchangeConsumer;
import dev.weft.shuffle.exchange.Exchanges;
import dev.weft.shuffle.exchange.NodeExchanges;
import dev.weft.shuffle.wire.Frame;
import dev.weft.shuffle.wire.FrameDecoder;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.CorruptedFrameException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * A program that feeds decoders with no socket between. Each input must give sound values or a
 * {@link WeftException}.
 */
final class Decoders {
  private Decoders() {}

  /** Takes the first seed, the number of seeds, and a file with a master's packed reply. */
  public static void main(String[] arguments) throws IOException {
    byte[] planned = Files.readAllBytes(Path.of(arguments[2]));
    long first = Long.parseLong(arguments[0]);
    long count = Long.parseLong(arguments[1]);
    assertThat(
            exchange(
                Samples.FIELDS,
                Mutator.joined(ShuffleTraffic.frames(Samples.FIELDS)),
                new Mutator(first)))
        .isEqualTo(2);
    run("Native", first, count, Decoders::nativeBlock);
    run("compression", first, count, Decoders::compressedFrame);
    run(
        "shuffle",
        first,
        count,
        mutator -> {
          List<Field> fields = List.of(mutator.any(Samples.FIELDS));
          exchange(fields, ShuffleTraffic.damaged(fields, mutator), mutator);
        });
    run(
        "plans",
        first,
        count,
        mutator -> MessageCodec.unpack(ByteBuffer.wrap(mutator.damage(planned)), Reply.class));
  }

  private static void run(String name, long first, long count, Consumer<Mutator> attempt) {
    long refused = 0;
    for (long seed = first; seed < first + count; seed++) {
      try {
        attempt.accept(new Mutator(seed));
      } catch (WeftException | CorruptedFrameException _) {
        refused++;
      } catch (RuntimeException | Error failure) {
        throw new AssertionError(name + " failed at the seed " + seed, failure);
      }
    }
    System.out.printf("%s: %d of %d refused%n", name, refused, count);
    assertThat(refused)
        .as("%s: some inputs are refused, and some get through", name)
        .isStrictlyBetween(0L, count);
  }

  private static void nativeBlock(Mutator mutator) {
    List<Field> fields = List.of(mutator.any(Samples.FIELDS), mutator.any(Samples.FIELDS));
    byte[] bytes =
        mutator.damage(
            NativeWriter.toBytes(fields, Samples.block(fields, mutator.random.nextInt(12))));
    NativeBlock read =
        mutator.oneIn(2)
            ? NativeReader.read(ByteBuffer.wrap(bytes))
            : new NativeReader(new ByteArrayInputStream(bytes)).next();
    if (read != null) {
      assertThat(values(NativeReader.read(NativeWriter.encode(read.fields(), read.block()))))
          .isEqualTo(values(read));
    }
  }

  private static List<List<Value>> values(NativeBlock read) {
    return IntStream.range(0, read.fields().size())
        .mapToObj(
            column ->
                IntStream.range(0, read.block().rows())
                    .mapToObj(
                        row ->
                            Columns.valueAt(
                                read.fields().get(column).type(), read.block().column(column), row))
                    .toList())
        .toList();
  }

  private static void compressedFrame(Mutator mutator) {
    byte[] plain = "a text that repeats ".repeat(mutator.random.nextInt(50)).getBytes(UTF_8);
    byte[] frame = TcpTraffic.frame(mutator.any(TcpTraffic.COMPRESSIONS), plain, mutator::damage);
    try (InputStream input =
        CompressedFrames.decompressing(new NativeInput(new ByteArrayInputStream(frame)))) {
      input.transferTo(OutputStream.nullOutputStream());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Takes bytes, in pieces, as far as a task's consumer. Gives the number of blocks it got. */
  private static int exchange(List<Field> fields, byte[] bytes, Mutator mutator) {
    NodeExchanges exchanges =
        new NodeExchanges(
            ShuffleTraffic.CALLER,
            peer -> {
              throw new AssertionError("It called " + peer);
            },
            false);
    List<Type> types = fields.stream().map(Field::type).toList();
    EmbeddedChannel channel = new EmbeddedChannel(new FrameDecoder(false));
    int blocks = 0;
    try (ExchangeConsumer consumer =
        exchanges.consumer(
            ShuffleTraffic.RECEIVER,
            List.of(new Exchanges.Sender(ShuffleTraffic.SENDER, ShuffleTraffic.CALLER)),
            types)) {
      for (ByteBuf rest = Unpooled.wrappedBuffer(bytes); rest.isReadable(); ) {
        ByteBuf piece =
            rest.readBytes(Math.min(rest.readableBytes(), 1 + mutator.random.nextInt(500)));
        channel.writeInbound(piece);
        assertThat(piece.refCnt()).isZero();
      }
      for (Frame frame = channel.readInbound(); frame != null; frame = channel.readInbound()) {
        switch (frame.kind()) {
          case HELLO, HEARTBEAT -> {}
          case REQUEST -> MessageCodec.unpack(frame.body().position(Long.BYTES), Request.class);
          case REPLY, FAILURE ->
              MessageCodec.unpack(frame.body().position(Long.BYTES), Reply.class);
          case BLOCK, END, CREDIT, UNWANTED -> exchanges.received(frame);
        }
      }
      while (consumer.poll(ExchangeConsumer.ANY_SENDER) != null) {
        blocks++;
      }
    } finally {
      channel.finishAndReleaseAll();
    }
    return blocks;
  }
}
