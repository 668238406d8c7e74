package dev.weft.initiator.insert;

import dev.weft.block.ErrorCode;
import dev.weft.block.Excerpt;
import dev.weft.block.SqlText;
import dev.weft.block.WeftException;
import dev.weft.block.type.Type;
import dev.weft.catalog.Names;
import dev.weft.catalog.TableColumn;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Matches the names in an INSERT's data to its columns. */
final class ColumnNames {
  private ColumnNames() {}

  /**
   * The column for each name. Every name must have one, and every column without a default a name.
   */
  static List<TableColumn> match(InsertContext context, List<String> names) {
    List<String> known = context.given().stream().map(TableColumn::name).toList();
    List<TableColumn> columns = new ArrayList<>();
    for (String name : names) {
      List<TableColumn> matches = Names.matches(name, context.given(), TableColumn::name);
      if (matches.size() != 1) {
        throw new WeftException(
            ErrorCode.INCORRECT_DATA,
            "The data has a column "
                + SqlText.string(Excerpt.of(name, 100))
                + ", but the INSERT takes "
                + String.join(", ", known)
                + advice(
                    name,
                    known,
                    names.stream()
                        .anyMatch(
                            other ->
                                !Names.matches(other, context.given(), TableColumn::name)
                                    .isEmpty())));
      }
      if (columns.contains(matches.getFirst())) {
        throw new WeftException(
            ErrorCode.INCORRECT_DATA, "The data has the column " + name + " twice");
      }
      columns.add(matches.getFirst());
    }
    for (TableColumn column : context.given()) {
      if (!columns.contains(column) && required(context, column)) {
        throw new WeftException(
            ErrorCode.INCORRECT_DATA,
            "The data has no column "
                + column.name()
                + ", which has no DEFAULT. Add it, or list the columns: INSERT INTO t (a, b)");
      }
    }
    return columns;
  }

  /** Whether it is an error for the data to leave this column out. */
  static boolean required(InsertContext context, TableColumn column) {
    return context.strict()
        && column.defaultExpression().isEmpty()
        && !Opaques.carrier(column.type()).allowsNull()
        && !turnedOn(context, "input_format_defaults_for_omitted_fields");
  }

  static boolean turnedOn(InsertContext context, String setting) {
    return context.session().settings().changed().getOrDefault(setting, "").matches("(?i)1|true");
  }

  /** The names in the first line of CSV or TSV, if it is a header. The line stays in the stream. */
  static Optional<List<String>> header(
      InsertContext context, InputFormat format, BufferedInputStream data) throws IOException {
    if (!format.delimited()) {
      return Optional.empty();
    }
    String line = Delimited.firstLine(context, format, data);
    Map<String, String> settings = context.session().settings().changed();
    boolean leftToClickHouse =
        settings.keySet().stream()
            .anyMatch(
                name ->
                    name.matches(
                        "input_format_(.*(_header|skip_first_lines)|skip_unknown_fields)"));
    if (leftToClickHouse) {
      return Optional.empty();
    }
    String delimiter = format.csv() ? settings.getOrDefault("format_csv_delimiter", ",") : "\t";
    List<String> names = fields(line, delimiter, format.csv());
    for (TableColumn column : context.given()) {
      List<String> parts = csvNames(column.name(), column.type());
      int start = Collections.indexOfSubList(names, parts);
      if (start >= 0) {
        names.subList(start, start + parts.size()).clear();
        names.add(start, column.name());
      }
    }
    boolean header =
        format.named()
            || names.stream()
                .allMatch(
                    name -> !Names.matches(name, context.given(), TableColumn::name).isEmpty());
    return header ? Optional.of(names) : Optional.empty();
  }

  /** CSV gives each element of a tuple a column of its own. */
  private static List<String> csvNames(String name, Type type) {
    if (!(type instanceof Type.Tuple(List<Type> elements, List<String> names))
        || elements.isEmpty()) {
      return List.of(name);
    }
    return IntStream.range(0, elements.size())
        .mapToObj(
            index ->
                csvNames(
                    name + "." + (names.isEmpty() ? String.valueOf(index + 1) : names.get(index)),
                    elements.get(index)))
        .flatMap(List::stream)
        .toList();
  }

  private static List<String> fields(String line, String delimiter, boolean quotes) {
    List<String> fields = new ArrayList<>();
    StringBuilder field = new StringBuilder();
    boolean quoted = false;
    for (int index = 0; index < line.length(); index++) {
      char character = line.charAt(index);
      if (quotes && character == '"') {
        quoted = !quoted;
      } else if (!quoted && delimiter.indexOf(character) >= 0) {
        fields.add(field.toString().strip());
        field.setLength(0);
      } else {
        field.append(character);
      }
    }
    fields.add(field.toString().strip());
    return fields;
  }

  /** {@code amongKnown} says whether some other name in the data is a column's. */
  private static String advice(String name, List<String> known, boolean amongKnown) {
    if (name.indexOf('\0') >= 0) {
      return ". The data looks like UTF-16; save it as UTF-8";
    }
    if (name.contains("\t")) {
      return ". If tabs separate the values, use a TSV format";
    }
    if (name.chars().anyMatch(character -> ";|,".indexOf(character) >= 0)) {
      return ". If the separator is another one, use a CSV format and set format_csv_delimiter";
    }
    if (name.startsWith("\"")) {
      return ". " + Delimited.QUOTES_ADVICE;
    }
    String suggestion = Names.suggestion(name, known);
    if (!suggestion.isEmpty()) {
      return suggestion;
    }
    if (!amongKnown) {
      return ". If a title or an empty line stands above the header, remove it";
    }
    return (name.isEmpty() ? ". The header has a separator too many" : "")
        + ". To ignore the column, set input_format_skip_unknown_fields = 1";
  }
}
