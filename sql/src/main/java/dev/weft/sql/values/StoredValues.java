package dev.weft.sql.values;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.math.LongMath;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.Excerpt;
import dev.weft.block.error.WeftException;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.type.ServerZone;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.block.type.Years;
import dev.weft.sql.mysql.MySqlType;
import dev.weft.sql.mysql.MySqlType.Name;
import dev.weft.sql.tree.Expression;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Converts values for a column of one of MySQL's types, and refuses what MySQL's strict mode does,
 * with its error numbers. No value is NULL.
 */
public final class StoredValues {
  /**
   * What the session has to say.
   *
   * @param zone that of the time which a TIMESTAMP is given as
   * @param roundsTimes whether the digits of a second that a column lacks are rounded, and not cut
   */
  public record Rules(ZoneId zone, boolean roundsTimes) {
    public static Rules ofServer() {
      return new Rules(ZoneId.of(ServerZone.name(), ZoneId.SHORT_IDS), false);
    }
  }

  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(\\d++(\\.\\d*+)?|\\.\\d++)([eE][-+]?\\d{1,9}(?!\\d))?");

  /** Longer ones take quadratic time to read. */
  private static final int LONGEST_NUMBER = 1_100;

  private static final int MOST_WHOLE_DIGITS = 400;
  private static final Duration LONGEST_TIME = Duration.ofHours(839).minusNanos(1);
  private static final Set<String> OF_TEXT =
      Set.of("N", "_BINARY", "_UTF8", "_UTF8MB3", "_UTF8MB4");

  private final MySqlType type;
  private final Type stored;
  private final Rules rules;
  private final StoredTexts texts;
  private final ZoneId zone;

  /** The labels that have been looked up. */
  private final Map<String, Integer> members = new HashMap<>();

  public StoredValues(MySqlType type, Rules rules) {
    this.type = type;
    this.rules = rules;
    stored = type.stored();
    texts = new StoredTexts(type);
    zone = type.name() == Name.TIMESTAMP ? rules.zone() : ServerZone.of(stored);
  }

  /** Null if the expression is NULL, or is no plain literal. */
  public @Nullable Value ofLiteral(Expression written) {
    byte[] hybrid = BitLiterals.ofHybrid(written);
    if (hybrid != null) {
      boolean wantsNumber = type.name().compareTo(Name.YEAR) <= 0 && type.name() != Name.BIT;
      return wantsNumber
          ? ofNumber(
              new BigDecimal(new BigInteger(1, hybrid, 0, Math.min(hybrid.length, Long.SIZE))))
          : ofText(hybrid);
    }
    return switch (written) {
      case Expression.Literal literal ->
          switch (literal.kind()) {
            case STRING -> ofText(literal.bytes());
            case BOOLEAN ->
                ofNumber(literal.text().equals("TRUE") ? BigDecimal.ONE : BigDecimal.ZERO);
            case NUMBER ->
                literal.text().length() > LONGEST_NUMBER
                        || !NUMBER.matcher(literal.text()).matches()
                    ? null
                    : literal.text().indexOf('e') < 0 && literal.text().indexOf('E') < 0
                        ? ofNumber(new BigDecimal(literal.text()))
                        : ofReal(Double.parseDouble(literal.text()));
            case NULL -> null;
          };
      case Expression.PrefixedString string when string.prefix().equals("X") ->
          ofText(requireNonNull(BitLiterals.of(string)));
      case Expression.PrefixedString string
          when OF_TEXT.contains(string.prefix()) || isOwnKind(string.prefix()) ->
          ofText(string.value().bytes());
      default -> null;
    };
  }

  public Value of(Type source, Value value) {
    Type from = source.bare();
    return switch (value) {
      case Value.Bytes(byte[] bytes) -> ofText(bytes);
      case Value.Real(double number) ->
          from.width() == Float.BYTES && isString()
              ? ofText(ValueFormatter.text(from, value))
              : ofReal(number);
      case Value.Whole(BigInteger whole) ->
          switch (from) {
            case Type.Int _, Type.Bool _ -> ofNumber(new BigDecimal(whole));
            case Type.Decimal(_, int scale) -> ofNumber(new BigDecimal(whole, scale));
            case Type.Enumeration _ when type.name().compareTo(Name.YEAR) <= 0 ->
                ofNumber(new BigDecimal(whole));
            case Type.Date _, Type.Date32 _, Type.DateTime _, Type.DateTime64 _ ->
                ofTime(from, whole);
            default -> ofText(ValueFormatter.text(from, value));
          };
      case Value.Items _, Value.Null _ -> ofText(ValueFormatter.text(from, value));
    };
  }

  /** Whether a literal such as {@code DATE '2024-01-31'} means to the column what its text does. */
  private boolean isOwnKind(String prefix) {
    return type.name() == Name.TIME
        ? prefix.equals("TIME")
        : (stored instanceof Type.Date32 || stored instanceof Type.DateTime64)
            && (prefix.equals("DATE") || prefix.equals("TIMESTAMP"));
  }

  private boolean isString() {
    return type.name().isBytes() || (type.name().isText() && type.members().isEmpty());
  }

  private Value ofText(String text) {
    return ofText(text.getBytes(UTF_8));
  }

  private Value ofText(byte[] bytes) {
    if (isString()) {
      return new Value.Bytes(texts.stored(bytes));
    }
    String text = new String(bytes, UTF_8);
    return switch (type.name()) {
      case BIT -> bits(new BigInteger(1, bytes), quoted(bytes));
      case YEAR -> year(read(text), text.strip().length() != 4);
      case DATE, DATETIME, TIMESTAMP -> moment(text);
      case TIME -> time(WrittenTimes.duration(text), text);
      case ENUM -> member(text) >= 0 ? Value.of(member(text) + 1) : ofIndex(text);
      case SET -> set(text);
      case FLOAT, DOUBLE -> real(read(text).doubleValue());
      default -> exact(read(text));
    };
  }

  private Value ofNumber(BigDecimal number) {
    if (isString()) {
      return ofText(number.toPlainString());
    }
    if (type.unsigned() && number.signum() < 0) {
      throw outOfRange(number);
    }
    return switch (type.name()) {
      case BIT -> {
        BigInteger whole = number.setScale(0, RoundingMode.HALF_UP).toBigInteger();
        if (whole.bitLength() > Long.SIZE) {
          throw outOfRange(number);
        }
        yield bits(
            whole.signum() < 0 ? whole.add(BigInteger.ONE.shiftLeft(Long.SIZE)) : whole,
            number.toPlainString());
      }
      case YEAR -> year(number, false);
      case DATE, DATETIME, TIMESTAMP -> moment(WrittenTimes.padded(number));
      case TIME -> ofText(number.toPlainString());
      case ENUM, SET -> ofIndex(number.toBigInteger().toString());
      case FLOAT, DOUBLE -> real(number.doubleValue());
      default -> exact(number);
    };
  }

  private Value ofReal(double number) {
    if (!Double.isFinite(number)) {
      throw outOfRange(number);
    }
    BigDecimal digits = BigDecimal.valueOf(number).stripTrailingZeros();
    if (isString()) {
      int exponent = digits.precision() - digits.scale() - 1;
      return ofText(
          Math.abs(exponent + 0.5) < 15
              ? digits.toPlainString()
              : digits.movePointLeft(exponent).toPlainString() + "e" + exponent);
    }
    return switch (type.name()) {
      case FLOAT, DOUBLE -> real(number);
      case BIT -> ofNumber(new BigDecimal(digits.toBigInteger()));
      default -> ofNumber(type.name().isInteger() ? new BigDecimal(Math.rint(number)) : digits);
    };
  }

  /**
   * A time with a zone is an instant. One without is a wall-clock time, which is stored as in the
   * server's zone.
   */
  private Value ofTime(Type from, BigInteger ticks) {
    boolean date = from instanceof Type.Date || from instanceof Type.Date32;
    BigDecimal seconds =
        date
            ? new BigDecimal(ticks).multiply(BigDecimal.valueOf(Duration.ofDays(1).toSeconds()))
            : new BigDecimal(ticks, from instanceof Type.DateTime64 time ? time.precision() : 0);
    BigDecimal whole = seconds.setScale(0, RoundingMode.FLOOR);
    String text = ValueFormatter.text(from, new Value.Whole(ticks));
    ZonedDateTime time =
        Instant.ofEpochSecond(
                whole.longValue(), seconds.subtract(whole).movePointRight(9).longValue())
            .atZone(ServerZone.of(from));
    boolean zoned = from.sql().contains("'");
    return switch (type.name()) {
      case DATE, DATETIME, TIMESTAMP ->
          moment(
              new WrittenTimes.Moment(
                  time.toLocalDateTime(),
                  !date && (time.getZone().equals(zone) || (zoned && type.name() == Name.TIMESTAMP))
                      ? time.getOffset()
                      : null,
                  date),
              text);
      case TIME -> time(Duration.ofNanos(time.toLocalTime().toNanoOfDay()), text);
      case YEAR -> year(BigDecimal.valueOf(time.getYear()), false);
      default ->
          type.name().compareTo(Name.YEAR) < 0
              ? ofNumber(new BigDecimal(text.replaceAll("[-: ]", "")))
              : ofText(text);
    };
  }

  private BigDecimal read(String text) {
    Matcher number = NUMBER.matcher(text.strip());
    if (!number.lookingAt() || number.end() > LONGEST_NUMBER) {
      throw invalid(ErrorCode.INCORRECT_VALUE, text);
    }
    if (number.end() < number.regionEnd()) {
      throw invalid(ErrorCode.DATA_TRUNCATED, text);
    }
    BigDecimal value = new BigDecimal(number.group());
    // Rounding a number with a huge exponent would take minutes.
    long wholeDigits = (long) value.precision() - value.scale();
    if (wholeDigits > MOST_WHOLE_DIGITS && value.signum() != 0) {
      throw outOfRange(value);
    }
    return Math.abs(wholeDigits) > MOST_WHOLE_DIGITS ? BigDecimal.ZERO : value;
  }

  private Value exact(BigDecimal number) {
    BigDecimal rounded =
        number.setScale(type.name().isInteger() ? 0 : type.scale(), RoundingMode.HALF_UP);
    BigInteger whole = rounded.unscaledValue();
    int bits = type.name() == Name.MEDIUMINT ? 24 : stored.width() * Byte.SIZE;
    boolean fits =
        type.name().isInteger()
            ? whole.bitLength() < bits + (type.unsigned() ? 1 : 0)
            : rounded.precision() <= type.length();
    if (!fits || (type.unsigned() && whole.signum() < 0)) {
      throw outOfRange(number);
    }
    return new Value.Whole(whole);
  }

  private Value real(double number) {
    double kept = number;
    double most = type.name() == Name.FLOAT ? Float.MAX_VALUE : Double.MAX_VALUE;
    if (type.scale() != MySqlType.UNSTATED) {
      double factor = Math.pow(10, type.scale());
      kept = Math.floor(number) + Math.rint((number - Math.floor(number)) * factor) / factor;
      most = Math.min(most, Math.pow(10, type.length() - type.scale()) - 1 / factor);
    }
    if (!(Math.abs(kept) <= most) || (type.unsigned() && number < 0)) {
      throw outOfRange(number);
    }
    return new Value.Real(kept);
  }

  private Value bits(BigInteger number, String written) {
    if (number.bitLength() > type.length()) {
      throw new WeftException(ErrorCode.DATA_TOO_LONG, written + " is too long for " + type.sql());
    }
    return new Value.Whole(number);
  }

  /**
   * @param zeroIs2000 whether it is a text of other than four digits
   */
  private Value year(BigDecimal number, boolean zeroIs2000) {
    double year = number.setScale(0, RoundingMode.HALF_UP).doubleValue();
    if (year < 0 || (year >= 100 && year <= 1900) || year > 2155) {
      throw outOfRange(number);
    }
    return Value.of(
        (long) year + (year >= 100 || (year == 0 && !zeroIs2000) ? 0 : year < 70 ? 2000 : 1900));
  }

  private Value moment(String text) {
    WrittenTimes.Moment moment = WrittenTimes.moment(text);
    if (moment == null) {
      throw invalid(ErrorCode.CANNOT_PARSE_TEXT, text);
    }
    // As in MySQL 8, a DATETIME gets the session's wall-clock time of one with an offset.
    return moment(
        moment.offset() == null || type.name() == Name.TIMESTAMP
            ? moment
            : new WrittenTimes.Moment(
                moment
                    .shown()
                    .atOffset(moment.offset())
                    .atZoneSameInstant(rules.zone())
                    .toLocalDateTime(),
                null,
                false),
        text);
  }

  private Value moment(WrittenTimes.Moment moment, String text) {
    LocalDateTime shown = moment.shown().plusNanos(type.name() == Name.DATE ? 0 : carry());
    if (!Years.ALL.hasDay(shown.toLocalDate().toEpochDay())) {
      throw invalid(ErrorCode.CANNOT_PARSE_TEXT, text);
    }
    if (type.name() == Name.DATE) {
      return Value.of(shown.toLocalDate().toEpochDay());
    }
    if (moment.offset() == null
        && !moment.dateOnly()
        && zone.getRules().getValidOffsets(shown).isEmpty()) {
      throw new WeftException(
          ErrorCode.CANNOT_PARSE_TEXT, "the clocks of " + zone + " skip " + SqlText.string(text));
    }
    long second =
        shown.atZone(Objects.<ZoneId>requireNonNullElse(moment.offset(), zone)).toEpochSecond();
    if (type.name() == Name.TIMESTAMP && (second < 1 || second > Integer.MAX_VALUE)) {
      throw new WeftException(
          ErrorCode.CANNOT_PARSE_TEXT,
          SqlText.string(text)
              + " is out of range for a TIMESTAMP, which holds 1970 to 2038; use DATETIME");
    }
    return Value.of(
        second * LongMath.pow(10, type.fractionDigits())
            + shown.get(ChronoField.NANO_OF_SECOND) / tick());
  }

  private Value time(@Nullable Duration time, String text) {
    Duration length = time == null ? null : time.abs().plusNanos(carry());
    if (time == null || length == null || length.compareTo(LONGEST_TIME) > 0) {
      throw invalid(ErrorCode.CANNOT_PARSE_TEXT, text);
    }
    long ticks = length.toNanosPart() / tick();
    return Value.of(
        (time.isNegative() && length.toNanos() >= tick() ? "-" : "")
            + digits(length.toHours(), 2)
            + ":"
            + digits(length.toMinutesPart(), 2)
            + ":"
            + digits(length.toSecondsPart(), 2)
            + (type.fractionDigits() == 0 ? "" : "." + digits(ticks, type.fractionDigits())));
  }

  private static String digits(long number, int least) {
    return Strings.padStart(Long.toString(number), least, '0');
  }

  /** The nanoseconds of the column's last digit. */
  private long tick() {
    return LongMath.pow(10, 9 - type.fractionDigits());
  }

  private long carry() {
    return rules.roundsTimes() ? tick() / 2 : 0;
  }

  private int member(String label) {
    Integer known = members.get(label);
    int position = known == null ? type.member(label) : known;
    if (known == null && position >= 0 && members.size() < Short.MAX_VALUE) {
      members.put(label, position);
    }
    return position;
  }

  private Value set(String text) {
    long chosen = 0;
    String labels = CharMatcher.is(' ').trimTrailingFrom(text);
    for (String label : labels.isEmpty() ? List.<String>of() : Splitter.on(',').split(labels)) {
      if (member(label) < 0 || label.endsWith(" ")) {
        return ofIndex(text);
      }
      chosen |= 1L << member(label);
    }
    return set(chosen);
  }

  private Value set(long chosen) {
    return Value.of(
        IntStream.range(0, type.members().size())
            .filter(index -> (chosen >> index & 1) == 1)
            .mapToObj(type.members()::get)
            .collect(Collectors.joining(",")));
  }

  /** An ENUM's member by its position from 1, or a SET's members by their bits. */
  private Value ofIndex(String text) {
    BigInteger number = text.matches("\\d{1,20}") ? new BigInteger(text) : null;
    int count = type.members().size();
    if (number == null
        || (type.name() == Name.SET
            ? number.bitLength() > count
            : number.signum() == 0 || number.compareTo(BigInteger.valueOf(count)) > 0)) {
      throw invalid(ErrorCode.DATA_TRUNCATED, text);
    }
    return type.name() == Name.SET ? set(number.longValue()) : new Value.Whole(number);
  }

  private WeftException invalid(ErrorCode code, String text) {
    return new WeftException(
        code, quoted(text.getBytes(UTF_8)) + " is not a valid " + Excerpt.of(type.sql(), 100));
  }

  private WeftException outOfRange(Number number) {
    return new WeftException(
        ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
        SqlText.string(Excerpt.of(number.toString(), 60)) + " is out of range for " + type.sql());
  }

  static String quoted(byte[] text) {
    return SqlText.string(Excerpt.of(new String(text, UTF_8), 60));
  }
}
