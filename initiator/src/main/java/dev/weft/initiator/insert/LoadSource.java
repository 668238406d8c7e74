package dev.weft.initiator.insert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weft.block.Block;
import dev.weft.block.collation.CharacterSet;
import dev.weft.block.collation.Collation;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Column;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.text.TextBuffer;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.catalog.Names;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.mysql.UpdateEffects;
import dev.weft.ckbridge.input.Batch;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.MySqlExpressions;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.text.Unrounded;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.LoadedFile;
import dev.weft.sql.values.StoredTexts;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of MySQL's LOAD DATA. A field is text, and is converted as a string of VALUES is. */
final class LoadSource implements RowSource {
  private static final int BATCH_ROWS = 1 << 16;
  private static final int BATCH_BYTES = 16 << 20;

  /** Before a field's position, it names the field's variable in an expression. */
  private static final String FIELD = "weft_field_";

  private static final Type TEXT = Types.STRING.nullable();

  /**
   * @param value null for DEFAULT
   */
  private record Step(TableColumn column, @Nullable RowFormula value) {}

  private final InsertContext context;
  private final LoadedFile file;
  private final LoadedLines lines;

  /** Where each field goes: a column of the table, or one that stands for a variable. */
  private final List<TableColumn> targets = new ArrayList<>();

  private final List<Step> steps;

  LoadSource(InsertContext context, LoadedFile file, InputStream data) {
    this.context = context;
    this.file = file;
    lines = new LoadedLines(file, data);
    Map<String, TableColumn> variables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String field : file.fields()) {
      if (field.startsWith("@")) {
        variables.put(field, RowFormula.text(FIELD + targets.size(), TEXT));
      }
      targets.add(field.startsWith("@") ? requireNonNull(variables.get(field)) : column(field));
    }
    targets.addAll(file.fields().isEmpty() ? context.given() : List.of());
    steps = file.assignments().stream().map(assignment -> step(assignment, variables)).toList();
  }

  private TableColumn column(String name) {
    return Names.matches(name, context.given(), TableColumn::name).stream()
        .findFirst()
        .orElseThrow(
            () -> new WeftException(ErrorCode.UNKNOWN_IDENTIFIER, "Unknown column " + name));
  }

  private Step step(Ddl.ColumnValue assignment, Map<String, TableColumn> variables) {
    TableColumn column = column(assignment.column());
    Expression value = assignment.value();
    if (UpdateEffects.isDefault(value)) {
      return new Step(column, null);
    }
    SqlPrinter printer = new SqlPrinter(Dialect.MYSQL);
    value
        .find(Expression.Variable.class)
        .filter(variable -> variables.containsKey(variable.name()) && variable.assigned() == null)
        .forEach(
            variable ->
                printer.replace(
                    variable.span(), " " + requireNonNull(variables.get(variable.name())).name()));
    String sql = Unrounded.of(printer.print(value.span()), value);
    return new Step(
        column,
        RowFormula.of(
            context.calculator(),
            context.session(),
            sql,
            RowFormula.named(
                Stream.concat(context.table().columns().stream(), variables.values().stream())
                    .toList(),
                MySqlExpressions.columns(sql))));
  }

  @Override
  public void read(Consumer<Batch> sink) throws IOException {
    lines.skipLines(file.skippedLines());
    List<Texts> fields =
        targets.stream()
            .map(
                target ->
                    new Texts(
                        file.characterSet() == CharacterSet.LATIN1
                            && target.collation() != Collation.BINARY))
            .toList();
    DefaultsAndConstraints completion = new DefaultsAndConstraints(context);
    for (long done = 0; ; ) {
      int rows = 0;
      try {
        for (long bytes = 0; rows < BATCH_ROWS && bytes < BATCH_BYTES && lines.nextLine(); rows++) {
          bytes += readLine(fields, rows);
        }
      } catch (WeftException failure) {
        throw new Batch(done, 0).at(rows, failure);
      }
      if (rows == 0) {
        return;
      }
      Batch batch = new Batch(done, rows);
      for (int index = 0; index < targets.size(); index++) {
        TableColumn target = targets.get(index);
        Column texts = fields.get(index).take(rows);
        if (context.given().contains(target)) {
          TypedColumns.put(context, batch, target, TEXT, texts);
        } else {
          batch.put(target, texts, new BitSet());
        }
      }
      steps.forEach(step -> assign(batch, step, completion));
      sink.accept(batch);
      done += rows;
    }
  }

  /** Gives its bytes. */
  private long readLine(List<Texts> fields, int row) throws IOException {
    long bytes = 0;
    for (int index = 0; index < fields.size(); index++) {
      if (!lines.nextField()) {
        throw new WeftException(
            ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH,
            "it has " + index + " fields for " + fields.size() + " columns");
      }
      fields.get(index).set(row, lines.field(), lines.isNull());
      bytes += lines.field().length();
    }
    if (!lines.endLine()) {
      throw new WeftException(
          ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH,
          "it has more fields than the "
              + fields.size()
              + " columns; list a variable for each field to skip");
    }
    return bytes;
  }

  private void assign(Batch batch, Step step, DefaultsAndConstraints completion) {
    RowFormula value = step.value();
    if (value == null) {
      batch.forget(step.column());
      return;
    }
    Block inputs =
        new Block(
            value.inputs().stream().map(input -> completion.filled(batch, input)).toList(),
            batch.rows());
    TypedColumns.put(
        context,
        batch,
        step.column(),
        value.type(),
        value.evaluate(
            context.calculator(), inputs, (row, failure) -> batch.at(row, step.column(), failure)));
  }

  /** One field of each line in a batch. */
  private static final class Texts {
    private final boolean latin1;
    private final TextBuffer bytes = new TextBuffer();
    private int[] offsets = new int[Byte.MAX_VALUE];
    private final BitSet nulls = new BitSet();

    Texts(boolean latin1) {
      this.latin1 = latin1;
    }

    void set(int row, TextBuffer field, boolean isNull) {
      if (isNull) {
        nulls.set(row);
      } else if (latin1) {
        byte[] text =
            new String(field.array(), 0, field.length(), StoredTexts.LATIN1).getBytes(UTF_8);
        bytes.append(text, 0, text.length);
      } else {
        bytes.append(field.array(), 0, field.length());
      }
      offsets = row + 1 < offsets.length ? offsets : Arrays.copyOf(offsets, 2 * offsets.length);
      offsets[row + 1] = bytes.length();
    }

    Column take(int rows) {
      byte[] mask = new byte[rows];
      nulls.stream().forEach(row -> mask[row] = 1);
      Column column =
          new BytesColumn(
              Arrays.copyOf(bytes.array(), bytes.length()),
              Arrays.copyOf(offsets, rows + 1),
              nulls.isEmpty() ? null : mask);
      bytes.clear();
      nulls.clear();
      return column;
    }
  }
}
