package dev.weft.ittests.fuzz;

import com.clickhouse.data.ClickHouseCityHash;
import com.github.luben.zstd.Zstd;
import dev.weft.block.codec.NativeWriter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import net.jpountz.lz4.LZ4Factory;

/** What ClickHouse's clients send. Every script ends with a packet that the server refuses. */
final class TcpTraffic {
  static final String LAST_WORDS = "Unexpected packet of type 99";
  static final int ZSTD = 0x90;
  private static final int LZ4 = 0x82;
  static final List<Integer> COMPRESSIONS = List.of(0x02, LZ4, ZSTD);

  private static final int PING = 4;
  private static final int REVISION = 54_460;
  private static final int OLD_REVISION = 54_405;
  private static final int UNCOMPRESSED = 0;
  private static final List<Integer> METHODS = List.of(UNCOMPRESSED, LZ4, ZSTD);
  private static final int FRAME_HEADER_BYTES = 9;
  private static final byte[] NO_BLOCK = new Wire().hex("01 00 02 ffffffff 00 00 00").bytes();

  private TcpTraffic() {}

  static List<byte[]> valid() {
    return METHODS.stream()
        .flatMap(
            method -> scripts(method, UnaryOperator.identity(), UnaryOperator.identity()).stream())
        .map(TcpTraffic::session)
        .toList();
  }

  /** Damage inside a compressed frame gets a right checksum, or it would be seen no further. */
  static byte[] damaged(Mutator mutator) {
    int place = mutator.random.nextInt(5);
    List<byte[]> script =
        mutator.any(
            scripts(
                mutator.any(METHODS),
                place <= 1 ? mutator::damage : UnaryOperator.identity(),
                place == 2 ? mutator::damage : UnaryOperator.identity()));
    return session(place <= 2 ? script : mutator.damageOne(script));
  }

  static byte[] hello() {
    return hello(REVISION).counted("").bytes();
  }

  /** The answer repeats the name. */
  static byte[] tableStatus(String table) {
    return new Wire().varints(5, 1).counted("fuzz", table).bytes();
  }

  /** An INSERT whose rows are in these compressed frames. */
  static byte[] insert(byte[] frames) {
    return session(
        List.of(hello(), query("INSERT INTO sink VALUES", ZSTD, 1), end(ZSTD), data("", frames)));
  }

  static byte[] frame(int method, byte[] plain, UnaryOperator<byte[]> damage) {
    if (method == UNCOMPRESSED) {
      return damage.apply(plain);
    }
    byte[] data =
        switch (method) {
          case ZSTD -> Zstd.compress(plain);
          case LZ4 -> LZ4Factory.safeInstance().fastCompressor().compress(plain);
          default -> plain;
        };
    byte[] frame =
        damage.apply(
            new Wire()
                .integer(method, 1)
                .integer(FRAME_HEADER_BYTES + data.length, 4)
                .integer(plain.length, 4)
                .raw(data)
                .bytes());
    @SuppressWarnings("deprecation") // The client has no other copy of ClickHouse's old CityHash.
    long[] checksum = ClickHouseCityHash.cityHash128(frame, 0, frame.length);
    return new Wire().integer(checksum[0], 8).integer(checksum[1], 8).raw(frame).bytes();
  }

  private static List<List<byte[]>> scripts(
      int method, UnaryOperator<byte[]> ofBlock, UnaryOperator<byte[]> ofFrame) {
    byte[] block = frame(method, ofBlock.apply(block(true)), ofFrame);
    byte[] oldQuery =
        new Wire()
            .varints(1)
            .counted("")
            .varints(0)
            .counted("max_threads")
            .varints(1)
            .counted("")
            .varints(2, method == UNCOMPRESSED ? 0 : 1)
            .counted("INSERT INTO sink VALUES")
            .bytes();
    return List.of(
        List.of(
            hello(),
            query("INSERT INTO sink VALUES", method, 1),
            end(method),
            data("", block),
            end(method)),
        List.of(
            hello(),
            query("SELECT *, {p:Int8} FROM given", method, 0),
            data("given", block),
            end(method)),
        List.of(
            hello(),
            new Wire().varints(PING).bytes(),
            tableStatus("pairs"),
            query("SELECT s FROM pairs WHERE n = {p:Int8}", method, 1),
            data("", frame(method, ofBlock.apply(NO_BLOCK), ofFrame))),
        List.of(
            hello(OLD_REVISION).bytes(),
            oldQuery,
            end(method),
            data("", frame(method, ofBlock.apply(block(false)), ofFrame)),
            end(method)));
  }

  private static byte[] session(List<byte[]> packets) {
    return new Wire().raw(Mutator.joined(packets)).varints(99).bytes();
  }

  private static Wire hello(int revision) {
    return new Wire()
        .varints(0)
        .counted("fuzz")
        .varints(22, 9, revision)
        .counted("fuzz", "default", "");
  }

  private static byte[] query(String sql, int method, int engine) {
    return new Wire()
        .varints(1)
        .counted("")
        // Who asks, and how.
        .varints(1)
        .counted("", "", "")
        .integer(0, 8)
        .varints(1)
        .counted("me", "here", "fuzz")
        .varints(22, 9, REVISION)
        .counted("")
        .varints(0, 0, 0, 0, 0, 0)
        .counted("use_mpp_engine")
        .varints(2)
        .counted("UInt64_" + engine, "", "")
        .varints(2, method == UNCOMPRESSED ? 0 : 1)
        .counted(sql)
        .counted("p")
        .varints(2)
        .counted("'1'", "")
        .bytes();
  }

  private static byte[] block(boolean flagged) {
    ByteBuffer encoded =
        NativeWriter.encode(Samples.FIELDS, Samples.block(Samples.FIELDS, 5), flagged);
    byte[] bytes = new byte[encoded.remaining()];
    encoded.get(bytes);
    return new Wire().raw(Arrays.copyOf(NO_BLOCK, NO_BLOCK.length - 2)).raw(bytes).bytes();
  }

  private static byte[] end(int method) {
    return data("", frame(method, NO_BLOCK, UnaryOperator.identity()));
  }

  private static byte[] data(String table, byte[] block) {
    return new Wire().varints(2).counted(table).raw(block).bytes();
  }
}
