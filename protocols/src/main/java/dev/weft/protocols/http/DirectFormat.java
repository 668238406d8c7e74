package dev.weft.protocols.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.column.Column;
import dev.weft.block.text.TextBuffer;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.type.ServerZone;
import dev.weft.block.type.Type;
import dev.weft.ckbridge.BlockStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Writes the commonest output formats without a trip through the engine, for the types and settings
 * under which the bytes are surely ClickHouse's.
 */
final class DirectFormat {
  private enum Style {
    NATIVE,
    TAB_SEPARATED,
    CSV,
    JSON_EACH_ROW
  }

  private static final Pattern NAME =
      Pattern.compile("(Native|TabSeparated|TSV|CSV|JSONEachRow)(WithNames(AndTypes)?)?");
  private static final int FLUSHED_BYTES = 1 << 16;

  private final Style style;
  private final List<Field> fields;
  private final int headerRows;
  private final TextBuffer text = new TextBuffer();
  private final TextBuffer cell = new TextBuffer();

  private DirectFormat(Style style, List<Field> fields, int headerRows) {
    this.style = style;
    this.fields = fields;
    this.headerRows = headerRows;
  }

  /** For a format under its default settings. */
  static Optional<DirectFormat> of(String format, List<Field> fields) {
    Matcher name = NAME.matcher(format);
    if (!name.matches()) {
      return Optional.empty();
    }
    Style style =
        switch (name.group(1)) {
          case "Native" -> Style.NATIVE;
          case "CSV" -> Style.CSV;
          case "JSONEachRow" -> Style.JSON_EACH_ROW;
          default -> Style.TAB_SEPARATED;
        };
    return fields.stream().allMatch(field -> takes(style, field.type().bare()))
        ? Optional.of(
            new DirectFormat(
                style, fields, name.group(3) != null ? 2 : name.group(2) != null ? 1 : 0))
        : Optional.empty();
  }

  private static boolean takes(Style style, Type type) {
    return switch (type) {
      case Type.Int _,
          Type.Bool _,
          Type.Floating _,
          Type.Decimal _,
          Type.Text _,
          Type.Date _,
          Type.Date32 _,
          Type.Uuid _ ->
          true;
      // ClickHouse escapes a type's control characters in another way.
      case Type.Enumeration _ -> !type.sql().contains("\\x");
      // Native drops a time's zone, and Java's rules for a zone may be of another year than
      // ClickHouse's.
      case Type.DateTime(String zone) ->
          style == Style.NATIVE ? zone.isEmpty() : ServerZone.isUtc(type);
      default -> false;
    };
  }

  void write(BlockStream rows, OutputStream output) throws IOException {
    Block block = rows.next();
    if (headerRows > 0) {
      header(Field::name);
    }
    if (headerRows > 1) {
      header(field -> field.type().sql());
    }
    for (; block != null; block = rows.next()) {
      if (style == Style.NATIVE) {
        output.write(
            NativeWriter.toBytes(
                ClickHouseForm.fields(fields), ClickHouseForm.block(fields, block)));
      } else {
        writeRows(block, output);
      }
    }
    flush(output);
  }

  private void header(Function<Field, String> heading) {
    for (int index = 0; index < fields.size(); index++) {
      separate(index);
      appendString(heading.apply(fields.get(index)));
    }
    text.appendByte('\n');
  }

  private void writeRows(Block block, OutputStream output) throws IOException {
    Type[] types = fields.stream().map(field -> field.type().bare()).toArray(Type[]::new);
    Column[] columns = block.columns().toArray(Column[]::new);
    ValueFormatter[] formatters =
        IntStream.range(0, types.length)
            .mapToObj(index -> ValueFormatter.of(types[index], columns[index]))
            .toArray(ValueFormatter[]::new);
    byte[][] names =
        fields.stream().map(field -> field.name().getBytes(UTF_8)).toArray(byte[][]::new);
    for (int row = 0; row < block.rows(); row++) {
      for (int index = 0; index < types.length; index++) {
        separate(index);
        if (style == Style.JSON_EACH_ROW) {
          appendString(names[index], names[index].length);
          text.appendByte(':');
        }
        if (columns[index].nullAt(row)) {
          text.appendAscii(style == Style.JSON_EACH_ROW ? "null" : "\\N");
        } else {
          cell.clear();
          formatters[index].append(row, cell);
          appendCell(types[index]);
        }
      }
      text.appendAscii(style == Style.JSON_EACH_ROW ? "}\n" : "\n");
      if (text.length() >= FLUSHED_BYTES) {
        flush(output);
      }
    }
  }

  private void separate(int column) {
    if (column > 0) {
      text.appendByte(style == Style.TAB_SEPARATED ? '\t' : ',');
    } else if (style == Style.JSON_EACH_ROW) {
      text.appendByte('{');
    }
  }

  private void appendCell(Type type) {
    byte[] bytes = cell.array();
    int length = cell.length();
    if (type instanceof Type.Decimal decimal && decimal.scale() > 0) {
      while (bytes[length - 1] == '0') {
        length--;
      }
      text.append(bytes, 0, bytes[length - 1] == '.' ? length - 1 : length);
    } else if (type instanceof Type.Floating
        && style == Style.JSON_EACH_ROW
        && bytes[length - 1] > '9') {
      text.appendAscii("null");
    } else if (type instanceof Type.Int
        || type instanceof Type.Floating
        || type instanceof Type.Decimal
        || type instanceof Type.Bool) {
      text.append(bytes, 0, length);
    } else {
      appendString(bytes, length);
    }
  }

  private void appendString(String string) {
    byte[] bytes = string.getBytes(UTF_8);
    appendString(bytes, bytes.length);
  }

  private void appendString(byte[] bytes, int length) {
    if (style == Style.TAB_SEPARATED) {
      Escapes.tabSeparated(bytes, length, text);
    } else if (style == Style.CSV) {
      Escapes.csv(bytes, length, text);
    } else {
      Escapes.json(bytes, length, text);
    }
  }

  private void flush(OutputStream output) throws IOException {
    output.write(text.array(), 0, text.length());
    text.clear();
  }
}
