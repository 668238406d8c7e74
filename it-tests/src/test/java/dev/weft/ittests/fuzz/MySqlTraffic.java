package dev.weft.ittests.fuzz;

import java.util.Arrays;
import java.util.List;

/** What MySQL's clients send. Every script ends by quitting, so the server ends the connection. */
final class MySqlTraffic {
  /** Never said. */
  static final String LAST_WORDS = "the end of the connection";

  /** The protocol of 4.1 with a database, plugins, attributes and several statements. */
  private static final int CAPABILITIES = 0x3BA20D;

  private static final int DEPRECATE_EOF = 1 << 24;
  private static final int LONGEST_PART = 0xFF_FFFF;
  private static final byte[] QUIT = {0x01};

  /** Each gives the word "served" near its end. */
  static final List<List<byte[]>> SCRIPTS =
      List.of(
          List.of(
              command(0x02, "fuzz"),
              command(0x04, "pairs\0"),
              command(0x09, ""),
              new Wire().hex("1b 0000").bytes(),
              command(0x0E, ""),
              command(0x1F, ""),
              query(
                  "SET NAMES utf8mb4, @a = 1; SELECT /*!1 @a, */ x'ff', \"é\\\"\", `s` FROM pairs -- ;\n; SELECT 'served'")),
          List.of(
              command(0x16, "SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?, s FROM pairs LIMIT ?"),
              new Wire().hex("18 01000000 0100").text("ser").bytes(),
              new Wire().hex("18 01000000 0100").text("ved").bytes(),
              new Wire()
                  .hex("17 01000000 00 01000000 0100 01")
                  .hex("0600 fc00 0180 0800 0400 f600 0c00 0b00 fd00 0500")
                  .hex("ff feffffffffffffff 0000c03f")
                  .counted("-1.25")
                  .hex("0b e807 02 1d 01 02 03 40420e00 0c 01 02000000 03 04 05 01000000")
                  .counted("it's")
                  .integer(Double.doubleToLongBits(2), Long.BYTES)
                  .bytes(),
              new Wire().hex("19 01000000").bytes()),
          List.of(
              command(0x16, "SELECT 'served', n FROM pairs WHERE n >= ?"),
              new Wire().hex("17 01000000 01 01000000 00 01 0300 00000000").bytes(),
              new Wire().hex("1a 01000000").bytes(),
              new Wire().hex("17 01000000 01 01000000 00 00 01000000").bytes(),
              new Wire().hex("1c 01000000 01000000").bytes()),
          List.of(
              command(0x16, "INSERT INTO sink (c0, c1) VALUES (?, ?)"),
              new Wire().hex("17 01000000 00 01000000 00 01 0200 fe00 0700 02 ff27").bytes(),
              query("SELECT 'served'")),
          List.of(
              new Wire()
                  .hex("11")
                  .text("default\0\0fuzz\0")
                  .hex("2d00")
                  .text("caching_sha2_password\0\0")
                  .bytes(),
              new byte[1],
              query("SELECT 'served'")));

  private MySqlTraffic() {}

  static byte[] query(String sql) {
    return command(0x03, sql);
  }

  static byte[] login() {
    return framed(login(CAPABILITIES), 1);
  }

  static byte[] valid(List<byte[]> commands) {
    return session(login(), commands);
  }

  static byte[] damaged(Mutator mutator) {
    List<byte[]> script = mutator.any(SCRIPTS);
    byte[] login = login(mutator.oneIn(2) ? CAPABILITIES : CAPABILITIES | DEPRECATE_EOF);
    return switch (mutator.random.nextInt(8)) {
      case 0 -> mutator.damage(valid(script));
      case 1 -> session(framed(mutator.damage(login), 1), script);
      default -> session(framed(login, 1), mutator.damageOne(script));
    };
  }

  static byte[] framed(byte[] payload, int sequence) {
    Wire wire = new Wire();
    for (int from = 0; from <= payload.length; from += LONGEST_PART) {
      int length = Math.min(LONGEST_PART, payload.length - from);
      wire.integer(length, 3)
          .integer(sequence + from / LONGEST_PART, 1)
          .raw(Arrays.copyOfRange(payload, from, from + length));
    }
    return wire.bytes();
  }

  private static byte[] session(byte[] login, List<byte[]> commands) {
    Wire wire = new Wire().raw(login);
    commands.forEach(command -> wire.raw(framed(command, 0)));
    return wire.raw(framed(QUIT, 0)).bytes();
  }

  private static byte[] login(int capabilities) {
    return new Wire()
        .integer(capabilities, 4)
        .hex("00000001 2d")
        .raw(new byte[23])
        .text("default\0\0fuzz\0mysql_native_password\0")
        .varints(4)
        .counted("a", "b")
        .bytes();
  }

  private static byte[] command(int code, String text) {
    return new Wire().integer(code, 1).text(text).bytes();
  }
}
