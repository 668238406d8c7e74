package dev.weft.bench.kernels;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.Block;
import dev.weft.block.column.Columns;
import dev.weft.block.column.IntColumn;
import dev.weft.block.column.LongColumn;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.settings.Settings;
import dev.weft.worker.vector.BytesBuilder;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Seeded rows like those of product analytics, made a block at a time. */
final class Events {
  static final int ROWS = 12_000_000;
  static final int PHRASES = 6_000_000;
  static final int BLOCK_ROWS = Settings.DEFAULTS.get(Settings.BLOCK_ROWS).intValue();

  static final int SITE = 0;
  static final int USER = 1;
  static final int TIME = 2;
  static final int ONE = 3;
  static final PlanNode VISITS =
      new PlanNode.Values(List.of(), List.of(Types.INT32, Types.INT64, Types.INT32, Types.INT64));
  static final PlanNode SEARCHES = new PlanNode.Values(List.of(), List.of(Types.STRING));

  private static final int USERS = 1_500_000;
  private static final int SITES = 1000;
  private static final int SECONDS = 30 * 24 * 3600;

  private Events() {}

  /** Skewed users in no order, each with one site. The last column is the constant 1. */
  static Stream<Block> visits() {
    SplittableRandom random = new SplittableRandom(1);
    return starts()
        .mapToObj(
            from -> {
              int rows = Math.min(BLOCK_ROWS, ROWS - from);
              long[] users =
                  random.doubles(rows).mapToLong(share -> (long) (share * share * USERS)).toArray();
              return new Block(
                  List.of(
                      new IntColumn(
                          LongStream.of(users).mapToInt(user -> (int) (user % SITES)).toArray(),
                          null),
                      new LongColumn(
                          LongStream.of(users).map(user -> user * 0x2545F4914F6CDD1DL).toArray(),
                          null),
                      new IntColumn(random.ints(rows, 0, SECONDS).toArray(), null),
                      Columns.repeat(Types.INT64, Value.of(1), rows)),
                  rows);
            });
  }

  /**
   * Phrases of 15 to 21 bytes. Each comes twice, and so far apart that no lane's table meets both.
   */
  static Stream<Block> searches() {
    return starts()
        .mapToObj(
            from -> {
              int rows = Math.min(BLOCK_ROWS, ROWS - from);
              BytesBuilder phrases = new BytesBuilder(rows);
              for (long row = from; row < from + rows; row++) {
                byte[] phrase = ("search phrase " + row * 1_000_003 % PHRASES).getBytes(UTF_8);
                phrases.append(phrase, 0, phrase.length);
                phrases.endRow();
              }
              return new Block(List.of(phrases.build()), rows);
            });
  }

  private static IntStream starts() {
    return IntStream.iterate(0, from -> from < ROWS, from -> from + BLOCK_ROWS);
  }
}
