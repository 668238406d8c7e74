package dev.weft.ckbridge;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.plan.message.Measurand;
import dev.weft.plan.message.StorageReply;
import dev.weft.plan.message.StorageReply.ColumnFigures;
import dev.weft.plan.trust.Login;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Collects column statistics from a sample of a table's rows, for the optimizer.
 *
 * @param source a table expression
 * @param findsCommonest whether the engine has {@code approx_top_k}
 */
public record TableSampler(Engine engine, EngineCall call, String source, boolean findsCommonest) {
  /** Settings that a call should have. */
  public static final Map<String, String> SETTINGS =
      Map.of("max_query_size", Integer.toString(1 << 25));

  /** For the embedded engine. */
  public TableSampler(Engine engine, String source) {
    this(engine, new EngineCall("storage", Login.DEFAULT, SETTINGS, List.of()), source, true);
  }

  /** Bounds the hashing, which costs far more than a minimum and a maximum. */
  static final long SAMPLE_ROWS = 4_000_000;

  /** Counting values costs far more again, so it takes about this many of the sample's rows. */
  private static final long COUNTED_ROWS = 10_000;

  private static final int HISTOGRAM_BUCKETS = 64;
  private static final int MOST_FREQUENT = 8;
  private static final int COUNTERS = 256;
  private static final double LEAST_FREQUENT_SHARE = 0.01;

  /** An offset into the bytes, which a block keeps for each string. */
  private static final int OFFSET_BYTES = 4;

  /** Samples the table's first rows, and reads all of them for ranges and histograms. */
  public StorageReply.Measured measure(List<Measurand> columns) {
    long rows = count();
    return measure(
        columns,
        rows,
        columns.stream().allMatch(Measurand::stored) ? SAMPLE_ROWS : SAMPLE_ROWS / 4,
        source,
        rows);
  }

  public long count() {
    return Value.whole(row("SELECT count() FROM " + source).getFirst());
  }

  /**
   * Measures a table of so many rows, for which the source stands.
   *
   * @param mostSampled of the source's rows
   * @param spread a table expression of about {@code spreadRows} rows from all over the table, for
   *     ranges and histograms; null to do without those
   */
  public StorageReply.Measured measure(
      List<Measurand> columns,
      long rows,
      long mostSampled,
      @Nullable String spread,
      long spreadRows) {
    if (rows == 0 || columns.isEmpty()) {
      return new StorageReply.Measured(rows, 0, List.of());
    }

    long sampled = Math.min(rows, mostSampled);
    long step = sampled / COUNTED_ROWS | 1;
    List<Measurand> named =
        IntStream.range(0, columns.size())
            .mapToObj(
                index ->
                    new Measurand(
                        "weft_" + index, columns.get(index).type(), columns.get(index).stored()))
            .toList();
    String selected =
        IntStream.range(0, columns.size())
            .mapToObj(index -> columns.get(index).sql() + " AS " + named.get(index).sql())
            .collect(Collectors.joining(", "));
    Iterator<Value> sample =
        row("SELECT count(), %s FROM (SELECT %s FROM %s LIMIT %d)"
                .formatted(
                    listed(
                        named,
                        column ->
                            sampleFigures(column, sampled < rows ? sampled / 2 : 0)
                                + ", "
                                + commonest(column, step)),
                    selected,
                    source,
                    sampled))
            .iterator();
    long found = Math.max(1, Value.whole(sample.next()));
    Iterator<Value> ranges =
        row(spread == null
                ? "SELECT " + listed(columns, _ -> "nan, nan, emptyArrayFloat64()")
                : "SELECT %s, count() FROM %s"
                    .formatted(
                        listed(
                            columns,
                            column ->
                                range(column)
                                    + ", "
                                    + quantiles(column, spreadRows / COUNTED_ROWS | 1)),
                        spread))
            .iterator();
    List<ColumnFigures> figures = new ArrayList<>();
    while (sample.hasNext()) {
      byte[] sketch = ((Value.Bytes) sample.next()).bytes();
      byte[] halfSketch = ((Value.Bytes) sample.next()).bytes();
      figures.add(
          new ColumnFigures(
              sketch,
              halfSketch,
              Value.whole(sample.next()),
              Value.whole(sample.next()),
              real(ranges.next()),
              real(ranges.next()),
              ((Value.Items) ranges.next())
                  .items().stream().map(TableSampler::real).filter(Double::isFinite).toList(),
              frequent(sample.next(), Math.ceilDiv(found, step))));
    }
    return new StorageReply.Measured(rows, found, figures);
  }

  /**
   * The SQL for a column's two distinct-count sketches (of the sample and of its first half), its
   * NULL count and its bytes.
   */
  private static String sampleFigures(Measurand column, long halfRows) {
    String name = column.sql();
    Type type = column.type();
    String hash =
        BucketFunction.allowedAsKey(type)
            ? "cityHash64(assumeNotNull(%s))".formatted(name)
            : "toUInt64(0)";
    String present = name + " IS NOT NULL";
    String state =
        "CAST(" + ColumnFigures.SKETCH.formatted("StateIf") + "(" + hash + ", " + present;
    String whole = state + ") AS String)";
    // Where the sample is all of the node's rows, nothing more appears between its half and its
    // end.
    String half =
        halfRows > 0 ? state + " AND rowNumberInAllBlocks() < " + halfRows + ") AS String)" : whole;
    String bytes =
        type.width() > 0
            ? "count() * " + type.width()
            : type.bare() instanceof Type.Text
                ? "sum(length(assumeNotNull(%s)) + %d)".formatted(name, OFFSET_BYTES)
                : "sum(byteSize(%s))".formatted(name);
    return String.join(", ", whole, half, "countIf(" + name + " IS NULL)", bytes);
  }

  /**
   * The SQL for the most common values among every {@code step}-th row, each with its count and
   * that count's error.
   */
  private String commonest(Measurand column, long step) {
    return findsCommonest && column.stored() && BucketFunction.allowedAsKey(column.type())
        ? "approx_top_kIf(%d, %d)(assumeNotNull(%3$s), %3$s IS NOT NULL AND rowNumberInAllBlocks() %% %4$d = 0)"
            .formatted(MOST_FREQUENT, COUNTERS, column.sql(), step)
        : "emptyArrayUInt8()";
  }

  private static List<StorageReply.Frequent> frequent(Value commonest, long rows) {
    return ((Value.Items) commonest)
        .items().stream()
            .map(entry -> ((Value.Items) entry).items())
            .map(
                entry ->
                    new StorageReply.Frequent(
                        entry.get(0),
                        (double) (Value.whole(entry.get(1)) - Value.whole(entry.get(2)))
                            / (double) rows))
            .filter(frequent -> frequent.share() >= LEAST_FREQUENT_SHARE)
            .toList();
  }

  private static String range(Measurand column) {
    String name = column.sql();
    return switch (column.stored() ? column.type().bare() : Types.NOTHING) {
      case Type.Floating _ ->
          "toFloat64(minIfOrNull(%1$s, isFinite(%1$s))), toFloat64(maxIfOrNull(%1$s, isFinite(%1$s)))"
              .formatted(name);
      case Type.Bool _,
          Type.Int _,
          Type.Decimal _,
          Type.Date _,
          Type.Date32 _,
          Type.DateTime _,
          Type.DateTime64 _ ->
          "toFloat64(min(%1$s)), toFloat64(max(%1$s))".formatted(name);
      default -> "nan, nan";
    };
  }

  /**
   * The SQL for an equi-depth histogram, from every {@code step}-th row of the whole table, whose
   * first rows would have only the first of its sorting keys.
   */
  private static String quantiles(Measurand column, long step) {
    if (range(column).startsWith("nan")) {
      return "emptyArrayFloat64()";
    }
    String levels =
        IntStream.range(1, HISTOGRAM_BUCKETS)
            .mapToObj(index -> Double.toString((double) index / HISTOGRAM_BUCKETS))
            .collect(Collectors.joining(", "));
    return "quantilesExactIf(%s)(toFloat64(assumeNotNull(%2$s)), %2$s IS NOT NULL AND rowNumberInAllBlocks() %% %3$d = 0)"
        .formatted(levels, column.sql(), step);
  }

  private List<Value> row(String query) {
    return engine.rows(call, query).getFirst();
  }

  private static String listed(List<Measurand> columns, Function<Measurand, String> sql) {
    return columns.stream().map(sql).collect(Collectors.joining(", "));
  }

  private static double real(Value value) {
    return value instanceof Value.Real(double number) ? number : Double.NaN;
  }
}
