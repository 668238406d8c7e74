package dev.weft.ckbridge.input;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.Excerpt;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.catalog.Names;
import dev.weft.catalog.TableColumn;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Matches the names in the data to the columns that are read. */
public final class ColumnNames {
  private ColumnNames() {}

  /**
   * Returns the column for each name in the data. Every required column must be named. An unknown
   * name is an error, or, if such names are skipped, gets a placeholder column.
   */
  public static List<TableColumn> match(ReadOptions reading, List<String> names) {
    List<String> known = reading.columns().stream().map(TableColumn::name).toList();
    boolean anyKnown = names.stream().anyMatch(reading::knows);
    if (!anyKnown && reading.skipsUnknown()) {
      throw new WeftException(
          ErrorCode.INCORRECT_DATA,
          "The data has none of these columns, but "
              + Excerpt.of(names.toString(), 300)
              + advice(names.getFirst(), known, false));
    }
    List<TableColumn> columns = new ArrayList<>();
    for (String name : names) {
      List<TableColumn> matches = Names.matches(name, reading.columns(), TableColumn::name);
      if (matches.isEmpty() && reading.skipsUnknown()) {
        columns.add(
            new TableColumn(
                "weft_unknown_" + columns.size(), Types.STRING, TableColumn.Kind.ORDINARY, "", ""));
      } else if (matches.size() != 1) {
        throw new WeftException(
            ErrorCode.INCORRECT_DATA,
            "The data has a column "
                + SqlText.string(Excerpt.of(name, 100))
                + ", but the columns are "
                + String.join(", ", known)
                + advice(name, known, anyKnown));
      } else if (columns.contains(matches.getFirst())) {
        throw new WeftException(
            ErrorCode.INCORRECT_DATA, "The data has the column " + name + " twice");
      } else {
        columns.add(matches.getFirst());
      }
    }
    for (TableColumn column : reading.columns()) {
      if (!columns.contains(column) && reading.requires(column)) {
        throw new WeftException(
            ErrorCode.INCORRECT_DATA,
            "The data has no column "
                + column.name()
                + (reading.rules() == ReadOptions.Rules.OUTSIDE
                    ? ", which is not Nullable"
                    : ", which has no DEFAULT. Add it, or list the columns: INSERT INTO t (a, b)"));
      }
    }
    return columns;
  }

  /**
   * Returns a header's fields, with those that make up one tuple collapsed into the tuple's name.
   */
  static List<String> joined(ReadOptions reading, List<String> fields) {
    List<String> names = new ArrayList<>(fields);
    for (TableColumn column : reading.columns()) {
      List<String> parts = csvNames(column.name(), column.type());
      int start =
          column.type() instanceof Type.Tuple ? Collections.indexOfSubList(names, parts) : -1;
      if (start >= 0) {
        names.subList(start, start + parts.size()).clear();
        names.add(start, column.name());
      }
    }
    return names;
  }

  /** How many fields a row without a header has. */
  static int fields(ReadOptions reading, FieldSyntax syntax) {
    boolean spread =
        syntax.csv()
            && reading.flag("input_format_csv_deserialize_separate_columns_into_tuple", true);
    return reading.columns().stream()
        .mapToInt(column -> spread ? csvNames(column.name(), column.type()).size() : 1)
        .sum();
  }

  /** Whether a line below the header lists the columns' types, and so is not data. */
  static boolean areTypes(ReadOptions reading, List<String> fields) {
    return reading.columns().stream()
            .anyMatch(column -> !(column.type().bare() instanceof Type.Text))
        && fields.equals(reading.columns().stream().map(column -> column.type().sql()).toList());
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

  /**
   * A hint for an unknown name's error. {@code amongKnown} says whether some other name in the data
   * matches a column.
   */
  private static String advice(String name, List<String> known, boolean amongKnown) {
    if (name.indexOf('\0') >= 0) {
      return ". The data looks like UTF-16; save it as UTF-8";
    }
    String suggestion = Names.suggestion(name, known);
    if (!suggestion.isEmpty()) {
      return suggestion;
    }
    if (!amongKnown) {
      return ". Check that it has a header, and its separator, which format_csv_delimiter can state";
    }
    return (name.isEmpty() ? ". The header has an empty name" : "")
        + ". To ignore the column, set input_format_skip_unknown_fields = 1";
  }
}
