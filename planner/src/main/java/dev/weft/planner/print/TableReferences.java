package dev.weft.planner.print;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Range;
import dev.weft.block.Field;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.TableKind;
import dev.weft.catalog.TableRead;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.outside.SourceFilter;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.UserServer;
import dev.weft.planner.logical.Variable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/**
 * Works out the columns and predicates that a scan needs, and has the kind of its table name it.
 */
final class TableReferences {
  private static final int MOST_VALUES = 10_000;

  /** ClickHouse's Date holds the days between these, with one to spare. */
  private static final Range<LocalDate> DAYS =
      Range.open(LocalDate.of(1970, 1, 1), LocalDate.of(2106, 1, 1));

  private static final Map<Kernel, String> OF_KERNELS =
      Map.of(
          Kernel.EQUAL,
          "=",
          Kernel.LESS,
          "<",
          Kernel.LESS_OR_EQUAL,
          "<=",
          Kernel.GREATER,
          ">",
          Kernel.GREATER_OR_EQUAL,
          ">=",
          Kernel.IN_SET,
          "IN");
  private static final Map<String, String> OF_FUNCTIONS =
      Map.of(
          "equals",
          "=",
          "less",
          "<",
          "lessOrEquals",
          "<=",
          "greater",
          ">",
          "greaterOrEquals",
          ">=");

  private TableReferences() {}

  /**
   * The reference to a scan's table, and its modifiers.
   *
   * @param relation that which has the scan
   * @param printer gives the SQL of a value that reads no column
   */
  static List<SqlTemplate.Part> of(
      Relation relation, Relation.Scan scan, Function<Scalar, SqlTemplate> printer) {
    Table table = scan.table();
    boolean merged =
        scan.merged()
            && table.kind().supports(TableKind.Pushdown.FINAL)
            && !table.engine().equals("MergeTree");
    TableRead read =
        new TableRead(
            scan.columns().values().stream()
                .map(column -> new Field(column.name(), column.type()))
                .distinct()
                .toList(),
            () ->
                conditions(relation, scan).flatMap(condition -> filters(scan, condition)).toList(),
            () ->
                conditions(relation, scan)
                    .flatMap(condition -> comparison(scan, condition, printer).stream())
                    .toList());
    return List.of(
        table.kind().reference(table, read),
        new SqlTemplate.Modifiers(
            (merged ? " FINAL" : "") + (scan.sample().isEmpty() ? "" : " " + scan.sample())));
  }

  private static Optional<SqlTemplate.Comparison> comparison(
      Relation.Scan scan, Scalar condition, Function<Scalar, SqlTemplate> printer) {
    String operator =
        condition instanceof Scalar.Call call
            ? OF_KERNELS.get(call.kernel())
            : condition instanceof Scalar.EngineCall call ? OF_FUNCTIONS.get(call.name()) : null;
    if (operator == null || condition.arguments().size() != 2) {
      return Optional.empty();
    }
    boolean mirrored = !(condition.arguments().getFirst() instanceof Variable);
    TableColumn column =
        condition.arguments().get(mirrored ? 1 : 0) instanceof Variable variable
            ? scan.columns().get(variable)
            : null;
    Scalar value = condition.arguments().get(mirrored ? 0 : 1);
    if (column == null
        || !Scalars.variables(value).isEmpty()
        || UserServer.readsDictionary(value)) {
      return Optional.empty();
    }
    return Optional.of(
        new SqlTemplate.Comparison(
            new Field(column.name(), column.type()),
            !mirrored
                ? operator
                : operator.startsWith("<")
                    ? operator.replace('<', '>')
                    : operator.replace('>', '<'),
            printer.apply(value)));
  }

  /** Those right above the scan. */
  private static Stream<Scalar> conditions(Relation relation, Relation.Scan scan) {
    return relation instanceof Relation.Filter filter && filter.input().equals(scan)
        ? filter.conditions().stream()
        : relation.inputs().stream().flatMap(input -> conditions(input, scan));
  }

  private static Stream<SourceFilter> filters(Relation.Scan scan, Scalar condition) {
    if (!(condition instanceof Scalar.Call(Kernel kernel, List<Scalar> operands, _))
        || operands.size() != 2) {
      return Stream.empty();
    }
    boolean mirrored = operands.getFirst() instanceof Scalar.Constant;
    TableColumn column =
        operands.get(mirrored ? 1 : 0) instanceof Variable variable
            ? scan.columns().get(variable)
            : null;
    if (column == null
        || !(operands.get(mirrored ? 0 : 1) instanceof Scalar.Constant(Value value, Type type))) {
      return Stream.empty();
    }
    return switch (kernel) {
      case EQUAL ->
          Stream.concat(
              among(column, List.of(value)),
              isExact(column)
                  ? Stream.empty()
                  : Stream.concat(
                      bound(column, type, value, true), bound(column, type, value, false)));
      case IN_SET -> among(column, ((Value.Items) value).items());
      case GREATER, GREATER_OR_EQUAL -> bound(column, type, value, !mirrored);
      case LESS, LESS_OR_EQUAL -> bound(column, type, value, mirrored);
      default -> Stream.empty();
    };
  }

  /** A UInt8 may stand for PostgreSQL's boolean, which it does not compare with a number. */
  private static boolean isExact(TableColumn column) {
    Type type = column.type().bare();
    return type instanceof Type.Text
        || (type instanceof Type.Int && !type.equals(new Type.Int(8, false)));
  }

  /**
   * Pushes down an equality or IN. Under any collation equal bytes are equal strings, though order
   * and inequality may differ.
   */
  private static Stream<SourceFilter> among(TableColumn column, List<Value> values) {
    List<String> texts =
        values.stream()
            .map(
                value ->
                    value instanceof Value.Whole(BigInteger number)
                        ? number.toString()
                        : value instanceof Value.Bytes(byte[] bytes)
                            ? new String(bytes, UTF_8)
                            : "\\")
            .toList();
    // Systems disagree on how the others are written.
    boolean plain =
        texts.stream()
            .allMatch(text -> text.matches("[^\\\\'\\p{Cntrl}\\x{FFFD}\\x{10000}-\\x{10FFFF}]*"));
    return isExact(column) && plain && !texts.isEmpty() && texts.size() <= MOST_VALUES
        ? Stream.of(
            new SourceFilter(
                column.name(),
                column.type().bare() instanceof Type.Text
                    ? SourceFilter.Kind.TEXT
                    : SourceFilter.Kind.INTEGER,
                SourceFilter.Test.AMONG,
                texts))
        : Stream.empty();
  }

  /** Numbers are widened to whole ones, and times to days that no time zone can cross. */
  private static Stream<SourceFilter> bound(
      TableColumn column, Type type, Value value, boolean lower) {
    if (!(value instanceof Value.Whole(BigInteger stored))) {
      return Stream.empty();
    }
    SourceFilter.Test test = lower ? SourceFilter.Test.AT_LEAST : SourceFilter.Test.AT_MOST;
    Function<BigDecimal, Stream<SourceFilter>> number =
        exact ->
            exact.abs().toBigInteger().bitLength() < 53
                ? Stream.of(
                    new SourceFilter(
                        column.name(),
                        SourceFilter.Kind.INTEGER,
                        test,
                        List.of(
                            exact
                                .setScale(0, lower ? RoundingMode.FLOOR : RoundingMode.CEILING)
                                .toPlainString())))
                : Stream.empty();
    LongFunction<Stream<SourceFilter>> day =
        days ->
            Stream.of(LocalDate.ofEpochDay(days + (lower ? -1 : 2)))
                .filter(DAYS)
                .map(
                    date ->
                        new SourceFilter(
                            column.name(), SourceFilter.Kind.DAY, test, List.of(date.toString())));
    return switch (type.bare()) {
      case Type.Int _ when isExact(column) -> number.apply(new BigDecimal(stored));
      // A value that the column rounds may lie just beyond.
      case Type.Decimal(_, int scale) ->
          number.apply(new BigDecimal(stored.add(BigInteger.valueOf(lower ? -1 : 1)), scale));
      case Type.Date _, Type.Date32 _ -> day.apply(stored.longValue());
      case Type.DateTime _ -> day.apply(stored.longValue() / Duration.ofDays(1).toSeconds());
      case Type.DateTime64(int precision, _) ->
          day.apply(new BigDecimal(stored, precision).longValue() / Duration.ofDays(1).toSeconds());
      default -> Stream.empty();
    };
  }
}
