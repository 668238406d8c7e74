package dev.weft.ckbridge.embedded;

import dev.weft.block.collation.Collation;
import dev.weft.block.collation.TextMapping;
import dev.weft.block.collation.WeightTable;
import dev.weft.block.type.SqlText;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Makes the SQL functions of {@link Collation#keySql} and {@link Collation#foldSql}, each when a
 * statement first names it.
 */
final class CollationFunctions {
  private static final String PREFIX = "weft_collation_";
  private static final Pattern CALL =
      Pattern.compile("(%s|%s)(\\w+)".formatted(Collation.KEY_FUNCTION, Collation.FOLD_FUNCTION));
  private static final String DATABASE = "weft_dictionaries";

  /**
   * The Latin, Greek and Cyrillic letters lie below. More would make every statement's analysis
   * slow.
   */
  private static final int FIRST_UNLISTED = 0x530;

  private final Consumer<String> engine;
  private final Set<String> functions = ConcurrentHashMap.newKeySet();
  private final Set<String> dictionaries = new HashSet<>();

  CollationFunctions(Consumer<String> engine) {
    this.engine = engine;
  }

  void prepare(String sql) {
    if (sql.contains(PREFIX)) {
      CALL.matcher(sql)
          .results()
          .filter(call -> !functions.contains(call.group()))
          .forEach(
              call ->
                  Collation.find(call.group(2))
                      .filter(
                          collation -> collation.folds() && collation.sql().equals(call.group(2)))
                      .ifPresent(
                          collation ->
                              create(
                                  call.group(),
                                  call.group(1).equals(Collation.KEY_FUNCTION)
                                      ? collation.keying()
                                      : collation.folding())));
    }
  }

  private synchronized void create(String name, TextMapping mapping) {
    if (functions.contains(name)) {
      return;
    }
    mapping.levels().forEach(this::load);
    List<String> levels = mapping.levels().stream().map(CollationFunctions::weights).toList();
    String key =
        levels.size() == 1 ? levels.getFirst() : "concat(" + String.join(", '\\0', ", levels) + ")";
    String space = SqlText.string(Character.toString(mapping.space()));
    String body =
        !mapping.pads()
            ? key
            : mapping.space() == ' '
                ? "concat(trimRight(%s), ' ')".formatted(key)
                : "concat(if(endsWith(%1$s, %2$s), replaceRegexpOne(%1$s, concat(%2$s, '+$'), ''), %1$s), %2$s)"
                    .formatted(key, space);
    engine.accept("CREATE OR REPLACE FUNCTION " + name + " AS (weft_text) -> " + body);
    functions.add(name);
  }

  /**
   * Common text is translated from a constant, and any other looked up a character at a time. NULL
   * takes the last branch.
   */
  private static String weights(WeightTable table) {
    StringBuilder from = new StringBuilder();
    StringBuilder to = new StringBuilder();
    BitSet common = new BitSet();
    for (int point = 0; point <= Character.MAX_VALUE; point++) {
      int weight = Character.isSurrogate((char) point) ? -1 : table.loneWeight(point);
      common.set(point, weight == point || (weight >= 0 && point < FIRST_UNLISTED));
      if (common.get(point) && weight != point) {
        from.appendCodePoint(point);
        to.appendCodePoint(weight);
      }
    }
    StringBuilder ranges = new StringBuilder();
    for (int first = common.nextSetBit(0);
        first >= 0;
        first = common.nextSetBit(common.nextClearBit(first))) {
      ranges.append("\\x{%x}-\\x{%x}".formatted(first, common.nextClearBit(first) - 1));
    }
    String lookedUp =
        """
        convertCharset(arrayStringConcat(arrayMap(
            written -> char(written, bitShiftRight(written, 8), bitShiftRight(written, 16), 0),
            arrayMap(weight -> if(weight < %1$d, weight, weight + %2$d), arrayFlatten(arrayMap(
                point -> arrayMap((base, step) -> base + step * point, dictGet(%3$s, 'bases', toUInt64(0), point), dictGet(%3$s, 'steps', toUInt64(0), point)),
                reinterpret(convertCharset(toValidUTF8(assumeNotNull(weft_text)), 'utf-8', 'utf-32le'), 'Array(UInt32)')))))),
          'utf-32le', 'utf-8')"""
            .formatted(
                (int) Character.MIN_SURROGATE,
                WeightTable.SURROGATES,
                SqlText.string(dictionary(table)));
    String any =
        "if(NOT match(weft_text, %s), %s, translateUTF8(toValidUTF8(weft_text), %s, %s))"
            .formatted(
                SqlText.string("^[" + ranges + "]*$"),
                lookedUp,
                SqlText.string(from.toString()),
                SqlText.string(to.toString()));
    return IntStream.range(0, 0x80)
            .allMatch(point -> table.loneWeight(point) == Character.toUpperCase(point))
        ? "if(isValidASCII(weft_text), upper(weft_text), " + any + ")"
        : any;
  }

  private void load(WeightTable table) {
    if (dictionaries.contains(table.name())) {
      return;
    }
    String name = dictionary(table);
    String columns =
        "(one UInt64, first UInt32, last UInt32, bases Array(Int32), steps Array(UInt8))";
    engine.accept("CREATE DATABASE IF NOT EXISTS " + DATABASE + " ENGINE = Memory");
    engine.accept("CREATE TABLE IF NOT EXISTS " + name + "_rows " + columns + " ENGINE = Memory");
    engine.accept(
        table.runs().stream()
            .map(CollationFunctions::row)
            .collect(Collectors.joining(",", "INSERT INTO " + name + "_rows VALUES ", "")));
    engine.accept(
        "CREATE DICTIONARY IF NOT EXISTS %s %s PRIMARY KEY one SOURCE(CLICKHOUSE(DB '%s' TABLE 'weights_%s_rows')) LAYOUT(RANGE_HASHED()) RANGE(MIN first MAX last) LIFETIME(0)"
            .formatted(name, columns, DATABASE, table.name()));
    dictionaries.add(table.name());
  }

  /** A weight is its base plus its step times the code point. */
  private static String row(WeightTable.Run run) {
    int[] bases = run.weights().toArray();
    int[] steps = new int[bases.length];
    if (bases.length > 0) {
      steps[steps.length - 1] = run.step();
      bases[bases.length - 1] -= run.step() * run.first();
    }
    return "(0,"
        + run.first()
        + ","
        + run.last()
        + ","
        + Arrays.toString(bases)
        + ","
        + Arrays.toString(steps)
        + ")";
  }

  private static String dictionary(WeightTable table) {
    return DATABASE + ".weights_" + table.name();
  }
}
