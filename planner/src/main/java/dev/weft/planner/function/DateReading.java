package dev.weft.planner.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.desugar.Literals;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.print.Formulas;
import dev.weft.planner.print.TimeFormulas;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Parses a date from text as MySQL does without a format string. ClickHouse would accept February
 * 30.
 */
final class DateReading {
  private static final String PACKED =
      "^\\s*(\\d{4}|\\d\\d)(\\d\\d)(\\d\\d)(?:T?(\\d\\d)(\\d\\d)(\\d\\d)(\\.\\d*)?)?\\s*$";
  private static final String WRITTEN =
      "^\\s*(\\d{4}|\\d\\d)[-/.](\\d\\d?)[-/.](\\d\\d?)(?:[ T]+(\\d\\d?)(?::(\\d\\d?)(?::(\\d\\d?)(?:\\.(\\d*))?)?)?)?(?:\\D|$)";

  /** The masks by which BI tools truncate a time. Their output is always a valid time. */
  private static final Pattern CUTTING_MASK =
      Pattern.compile("%Y-(%m|01)-(%d|01)( (%H|00)(:(%i|00)(:(%[sS]|00))?)?)?");

  private DateReading() {}

  /**
   * Parses leniently: NULL for a row that holds no date. An invalid constant is refused at once.
   */
  static Scalar loosely(MySqlCoercions coercions, Scalar text) {
    boolean dateOnly =
        example(text)
            .filter(example -> example.matches("\\s*(\\d+[-/.]\\d+[-/.]\\d+|\\d{6}|\\d{8})\\s*"))
            .isPresent();
    Type type = dateOnly ? Types.DATE32 : new Type.DateTime64(fractionDigits(text), "");
    if (text instanceof Scalar.Constant(Value.Bytes(byte[] bytes), _)) {
      try {
        boolean nanoseconds = new String(bytes, UTF_8).matches(".*:\\d\\d\\.\\d{7}.*");
        return coercions
            .standard()
            .read(text, nanoseconds ? Literals.timestampType(new String(bytes, UTF_8)) : type);
      } catch (WeftException unusual) {
        if (unusual.code() == ErrorCode.CANNOT_PARSE_TEXT
            && byParts(coercions.engine(), text) instanceof Scalar.Constant time
            && !time.isNull()) {
          return coercions.standard().cast(time, type);
        }
        throw unusual;
      }
    }
    return cuttingMask(text).isPresent()
        ? directly(coercions.engine(), text, type)
        : coercions.standard().cast(byParts(coercions.engine(), text), type);
  }

  /** The mask that formatted a text, with any constant after it, if it only truncates a time. */
  static Optional<String> cuttingMask(Scalar text) {
    List<Scalar> parts = text.arguments();
    Optional<String> mask =
        Scalars.is(text, Kernel.CONCATENATE)
                && parts.size() == 2
                && parts.getLast() instanceof Scalar.Constant(Value.Bytes end, _)
                && !end.toString().contains("%")
            ? DateMasks.maskOf(parts.getFirst())
                .filter(start -> !start.endsWith("%"))
                .map(start -> start + end)
            : DateMasks.maskOf(text);
    return mask.filter(CUTTING_MASK.asMatchPredicate());
  }

  /** Reads what such a mask wrote, which needs no pattern and no check. */
  static Scalar directly(EngineCalls engine, Scalar text, Type type) {
    String whole = type instanceof Type.Date32 ? "$1" : "substring(concat($1, ':00:00'), 1, 19)";
    return engine.strict("datetime", TimeFormulas.read(whole, type), text);
  }

  /** A text with the form that this one has in every row, if that is known. */
  static Optional<String> example(Scalar text) {
    if (text instanceof Scalar.Constant(Value.Bytes bytes, _)) {
      return Optional.of(bytes.toString());
    }
    if (Scalars.is(text, Kernel.CONCATENATE)) {
      return text.arguments().stream()
          .map(DateReading::example)
          .reduce(
              Optional.of(""), (left, right) -> left.flatMap(start -> right.map(start::concat)));
    }
    if (Scalars.is(text, Kernel.CAST)) {
      Type from = text.arguments().getFirst().type();
      return Numbers.isInteger(from)
          ? Optional.of("0")
          : Coercions.isTemporal(from)
              ? Optional.of(ValueFormatter.text(from, Value.of(0)))
              : Optional.empty();
    }
    return DateMasks.maskOf(text)
        .map(
            mask ->
                mask.replace("%f", "000000")
                    .replace("%Y", "0000")
                    .replaceAll("%[Tr]", "00:00:00")
                    .replaceAll("%.", "00"));
  }

  /** The digits of a second that a text may have. */
  static int fractionDigits(Scalar text) {
    return example(text)
        .map(
            example ->
                example.matches("(?s).*(:\\d+|\\d{6})\\.\\d.*")
                    ? example.replaceFirst("(?s).*\\.(\\d{1,6}).*", "$1").length()
                    : 0)
        .orElse(MySqlCoercions.MOST_FRACTION_DIGITS);
  }

  /** The body, in which {@code @part} is what the groups of the pattern $2 find in the text $1. */
  static String withParts(String body) {
    // ClickHouse folds neither extractGroups nor rightPad, and only a folded bound uses an index.
    return Formulas.let(
        List.of("@part"), List.of("extractAllGroupsVertical(ifNull($1, ''), $2)[1]"), body);
  }

  /** SQL for the microseconds that the digits after a point stand for. */
  static String fraction(String digits) {
    return "toInt64OrZero(substring(concat(" + digits + ", '000000'), 1, 6))";
  }

  /** SQL for the year that some digits stand for. */
  static String year(String digits) {
    return "if(length(%s) IN (1, 2), %s, toInt64OrZero(%s))"
        .formatted(digits, MySqlDates.fullYear("toInt64OrZero(" + digits + ")"), digits);
  }

  /**
   * SQL for a DateTime64(6), or NULL if there is no such time.
   *
   * @param fields SQL for the year, month, day, hour, minute, second and microsecond
   * @param wellFormed a further condition
   * @param laterDays SQL for days to add, which may read {@code @year}
   */
  static String assembled(List<String> fields, String wellFormed, String laterDays) {
    String leap = "(@year % 4 = 0 AND (@year % 100 != 0 OR @year % 400 = 0))";
    String valid =
        wellFormed
            + " AND @year BETWEEN 1 AND 9999 AND @month BETWEEN 1 AND 12 AND @day BETWEEN 1 AND if(@month = 2, 28 + "
            + leap
            + ", 30 + (@month + intDiv(@month, 8)) % 2) AND @hour < 24 AND @minute < 60 AND @second < 60";
    String time =
        "addDays("
            + TimeFormulas.made(
                "makeDateTime64", "@year", "@month, @day, @hour, @minute, @second, @micro, 6")
            + ", "
            + laterDays
            + ")";

    return Formulas.let(
        List.of("@year", "@month", "@day", "@hour", "@minute", "@second", "@micro"),
        fields,
        Formulas.let(List.of("@valid"), List.of(valid), "if(@valid, " + time + ", NULL)"));
  }

  private static Scalar byParts(EngineCalls engine, Scalar text) {
    Scalar unpacked =
        engine.call(
            "replaceRegexpOne",
            text,
            Scalars.string(PACKED),
            Scalars.string("\\1-\\2-\\3 \\4:\\5:\\6\\7"));
    List<String> fields = new ArrayList<>(List.of(year("@part[1]")));
    IntStream.rangeClosed(2, 6).forEach(group -> fields.add("toInt64OrZero(@part[" + group + "])"));
    fields.add(fraction("@part[7]"));
    return engine.formula(
        "datetime", withParts(assembled(fields, "1", "0")), unpacked, Scalars.string(WRITTEN));
  }
}
