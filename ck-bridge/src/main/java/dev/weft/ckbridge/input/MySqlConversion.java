package dev.weft.ckbridge.input;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.ServerZone;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.block.type.Years;
import dev.weft.catalog.TableColumn;
import dev.weft.sql.mysql.MySqlType;
import dev.weft.sql.mysql.MySqlType.Name;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.values.StoredTexts;
import dev.weft.sql.values.StoredValues;
import java.util.BitSet;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Converts values for a column of one of MySQL's types. In another dialect than MySQL's, numbers
 * and dates are first read as for any column, so that an ambiguous one is refused. For one thread.
 */
public final class MySqlConversion {
  private final Conversion general;
  private final TableColumn column;
  private final MySqlType type;
  private final Type stored;
  private final StoredValues.Rules rules;
  private final StoredValues values;

  public MySqlConversion(Conversion general, TableColumn column) {
    this.general = general;
    this.column = column;
    type = requireNonNull(column.mySql()).type();
    stored = column.type().bare();
    rules = Objects.requireNonNullElseGet(general.mySql(), StoredValues.Rules::ofServer);
    values = new StoredValues(type, rules);
  }

  /** Null if the cell of VALUES is no plain literal. */
  public @Nullable Value literal(Expression cell) {
    if (cell instanceof Expression.Literal literal) {
      if (literal.kind() == Expression.Literal.Kind.NULL) {
        return general.nullOf(column.type());
      }
      if (isReadGenerally()) {
        Value read =
            literal.kind() == Expression.Literal.Kind.STRING
                ? value(Types.STRING, new Value.Bytes(literal.bytes()))
                : Literals.value(general, stored, cell);
        return read == null ? null : values.of(stored, read);
      }
    }
    return values.ofLiteral(cell);
  }

  public Value value(Type from, Value value) {
    if (value instanceof Value.Null) {
      return general.nullOf(column.type());
    }
    if (!isReadGenerally() || from.bare().equals(stored)) {
      return values.of(from, value);
    }
    if (isTemporal(stored) && value instanceof Value.Bytes(byte[] text)) {
      return values.of(stored, general.time(text, stored, Years.ALL));
    }
    if (isTemporal(stored) && isTemporal(from.bare())) {
      // An instant stays one.
      boolean instants =
          from.bare() instanceof Type.DateTime64 && stored instanceof Type.DateTime64;
      return values.of(
          instants
              ? new Type.DateTime64(((Type.DateTime64) from.bare()).precision(), "")
              : Conversion.isInstant(from.bare()) && Conversion.isInstant(stored)
                  ? new Type.DateTime("")
                  : from,
          value);
    }
    return values.of(stored, general.value(from, value, stored));
  }

  private boolean isReadGenerally() {
    return general.mySql() == null
        && type.name().compareTo(Name.TIMESTAMP) <= 0
        && type.name() != Name.TIME
        && type.name() != Name.YEAR;
  }

  /** Converts a column, but for the rows in {@code skipped}. */
  Column column(Type source, Column given, BitSet skipped, Conversion.Blame blame) {
    Type from = source.bare();
    Column flat = given.flat();
    IntFunction<Value> slow =
        row -> {
          try {
            return value(from, Columns.valueAt(from, flat, row));
          } catch (WeftException failure) {
            throw blame.apply(row, failure);
          }
        };
    boolean nullable = column.type().allowsNull();
    Column converted =
        nullable
                || flat.nulls() == null
                || IntStream.range(0, flat.size())
                    .noneMatch(row -> flat.nullAt(row) && !skipped.get(row))
            ? wholesale(from, flat, skipped, slow)
            : null;
    if (converted == null) {
      converted =
          Columns.of(
              stored,
              IntStream.range(0, flat.size())
                  .mapToObj(row -> skipped.get(row) ? Value.NULL : slow.apply(row))
                  .toList());
    }
    return nullable ? converted : converted.withNulls(null);
  }

  /** The fast path; null if there is none. */
  private @Nullable Column wholesale(
      Type from, Column flat, BitSet skipped, IntFunction<Value> slow) {
    if (flat instanceof BytesColumn(byte[] data, int[] offsets, _)
        && from.equals(stored)
        && type.name() != Name.TIME
        && type.name() != Name.SET) {
      StoredTexts texts = new StoredTexts(type);
      for (int row = 0; row < flat.size(); row++) {
        if (!flat.nullAt(row)
            && !skipped.get(row)
            && !texts.holdsAsIs(data, offsets[row], offsets[row + 1])) {
          return null;
        }
      }
      return flat;
    }
    if (from.equals(stored) && holdsAllStored()) {
      return flat;
    }
    FastConversion quick =
        isSpeltAlike(from) ? FastConversion.of(from, flat, readAs(), general.rounding()) : null;
    if (quick == null) {
      return null;
    }
    long least = least();
    long most = most();
    return Conversion.scalars(
        row -> {
          long value = quick.at(row);
          return value >= least
                  && value <= most
                  && !(Conversion.isInstant(stored) && isOfFile(flat, row))
              ? value
              : FastConversion.UNSURE;
        },
        flat,
        stored,
        skipped,
        slow);
  }

  private boolean holdsAllStored() {
    return switch (type.name()) {
      case TINYINT, SMALLINT, INT, BIGINT, DATE, DATETIME, ENUM -> true;
      case DECIMAL -> !type.unsigned();
      default -> false;
    };
  }

  /**
   * Whether the general fast path gives MySQL's values, within {@link #least} and {@link #most}.
   */
  private boolean isSpeltAlike(Type from) {
    return switch (type.name()) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, DECIMAL, DATE, ENUM -> true;
      case FLOAT, DOUBLE -> type.scale() == MySqlType.UNSTATED;
      case YEAR, BIT ->
          from instanceof Type.Int || (from instanceof Type.Text && type.name() == Name.YEAR);
      case DATETIME, TIMESTAMP ->
          !rules.roundsTimes()
              && (from instanceof Type.Text
                  || (general.mySql() == null
                      || ServerZone.of(from)
                          .getRules()
                          .equals(ServerZone.of(readAs()).getRules())));
      default -> false;
    };
  }

  private Type readAs() {
    return general.mySql() == null
        ? general.zoned(stored)
        : type.name() == Name.TIMESTAMP
            ? ServerZone.timeIn(rules.zone(), type.fractionDigits())
            : stored;
  }

  /**
   * Whether a row has a Unix time or one that ends in Z, which MySQL reads otherwise than files
   * mean them.
   */
  private boolean isOfFile(Column flat, int row) {
    return general.mySql() != null
        && flat instanceof BytesColumn texts
        && (texts.length(row) == "1700000000".length()
            || texts.data()[texts.offsets()[row + 1] - 1] == 'Z');
  }

  /** The bounds of a stored integer, or of a double's bits, that certainly fits. */
  private long least() {
    return switch (type.name()) {
      case YEAR -> 1901;
      case TIMESTAMP -> LongMath.pow(10, type.fractionDigits());
      case MEDIUMINT -> type.unsigned() ? 0 : -(1 << 23);
      default -> type.unsigned() ? 0 : Long.MIN_VALUE;
    };
  }

  private long most() {
    return switch (type.name()) {
      case YEAR -> 2155;
      case TIMESTAMP -> Integer.MAX_VALUE * LongMath.pow(10, type.fractionDigits());
      case MEDIUMINT -> (1 << (type.unsigned() ? 24 : 23)) - 1;
      case BIT -> Long.MAX_VALUE >> Math.max(0, Long.SIZE - 1 - type.length());
      case FLOAT, DOUBLE -> Double.doubleToRawLongBits(Double.MAX_VALUE);
      default -> Long.MAX_VALUE;
    };
  }

  private static boolean isTemporal(Type type) {
    return type instanceof Type.Date || type instanceof Type.Date32 || Conversion.isInstant(type);
  }
}
