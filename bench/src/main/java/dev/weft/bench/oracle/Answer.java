package dev.weft.bench.oracle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.Columns;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.BlockStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A result, in a form that is the same for every system. A value is null, a {@link BigDecimal} (an
 * integer, a decimal or a truth value), a {@link Double}, a {@link LocalDateTime} (a date is its
 * midnight) or a String.
 */
public record Answer(List<List<@Nullable Object>> rows) {
  /** Runs a query, and fetches every row. */
  public static Answer of(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      return of(result);
    }
  }

  public static Answer of(ResultSet result) throws SQLException {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    int columns = result.getMetaData().getColumnCount();
    while (result.next()) {
      rows.add(row(result, columns));
    }
    return new Answer(rows);
  }

  /** Reads a stream to its end. */
  public static Answer of(BlockStream stream) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (Block block = stream.next(); block != null; block = stream.next()) {
      for (int row = 0; row < block.rows(); row++) {
        List<@Nullable Object> values = new ArrayList<>();
        for (Field field : stream.fields()) {
          Value value = Columns.valueAt(field.type(), block.column(values.size()), row);
          values.add(normalize(field.type().bare(), value));
        }
        rows.add(values);
      }
    }
    return new Answer(rows);
  }

  static List<@Nullable Object> row(ResultSet result, int columns) throws SQLException {
    List<@Nullable Object> values = new ArrayList<>(columns);
    for (int column = 1; column <= columns; column++) {
      values.add(normalize(result.getObject(column)));
    }
    return values;
  }

  private static @Nullable Object normalize(@Nullable Object value) {
    return switch (value) {
      case null -> null;
      case Double _, BigDecimal _, LocalDateTime _ -> value;
      // A float that came as text is only known by its shortest digits.
      case Float number -> Double.valueOf(number.toString());
      case Number whole -> new BigDecimal(whole.toString());
      case Boolean truth -> truth ? BigDecimal.ONE : BigDecimal.ZERO;
      case java.sql.Date date -> date.toLocalDate().atStartOfDay();
      case LocalDate date -> date.atStartOfDay();
      case Timestamp time -> time.toLocalDateTime();
      case OffsetDateTime time -> LocalDateTime.ofInstant(time.toInstant(), ZoneOffset.UTC);
      case byte[] bytes -> new String(bytes, UTF_8);
      default -> value.toString();
    };
  }

  private static @Nullable Object normalize(Type type, Value value) {
    return switch (value) {
      case Value.Null _ -> null;
      case Value.Real(double number) ->
          type.width() == Float.BYTES ? normalize((Object) (float) number) : (Object) number;
      case Value.Bytes _ -> value.toString();
      case Value.Items _ -> ValueFormatter.text(type, value);
      case Value.Whole(BigInteger stored) ->
          switch (type) {
            case Type.Decimal(_, int scale) -> new BigDecimal(stored, scale);
            case Type.Date _, Type.Date32 _ ->
                LocalDate.ofEpochDay(stored.longValue()).atStartOfDay();
            case Type.DateTime _, Type.DateTime64 _ ->
                LocalDateTime.parse(ValueFormatter.text(type, value).replace(' ', 'T'));
            case Type.Int _, Type.Bool _ -> new BigDecimal(stored);
            default -> ValueFormatter.text(type, value);
          };
    };
  }
}
