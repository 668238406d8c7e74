package dev.weft.initiator.insert;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.mysql.ColumnDefault;
import dev.weft.catalog.mysql.UpdateEffects;
import dev.weft.ckbridge.input.Batch;
import dev.weft.ckbridge.input.CarriedValues;
import dev.weft.sql.mysql.MySqlColumn;
import dev.weft.sql.mysql.MySqlTable;
import dev.weft.sql.mysql.MySqlType;
import dev.weft.sql.parser.MySqlExpressions;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.text.Unrounded;
import dev.weft.sql.tree.TableElement;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Fills in defaults and tests constraints. It happens once, before routing, so that a key may have
 * a default and the copies of a broadcast table stay equal.
 */
public final class DefaultsAndConstraints {
  private record Check(String name, String condition) {}

  private static final Pattern NOW = Pattern.compile("now64\\((\\d)\\)");

  private final InsertContext context;
  private final List<Check> checks;
  private final Set<String> inProgress = new HashSet<>();

  public DefaultsAndConstraints(InsertContext context) {
    this.context = context;
    this.checks = checks(context.table().definition());
  }

  /** The stored columns. */
  public Block complete(Batch batch) {
    context.table().columns().stream().filter(TableColumn::isGenerated).forEach(batch::forget);
    List<Column> columns = new ArrayList<>();
    for (TableColumn column : context.table().columns()) {
      if (column.kind() != TableColumn.Kind.ALIAS && column.kind() != TableColumn.Kind.EPHEMERAL) {
        columns.add(filled(batch, column));
      }
    }
    checks.forEach(check -> test(batch, check));
    context.table().mySql().checks().forEach(check -> test(batch, check));
    return new Block(columns, batch.rows());
  }

  /** Sets the columns that have ON UPDATE CURRENT_TIMESTAMP. */
  void stamp(Batch batch, UpdateEffects effects) {
    for (TableColumn column : effects.stamped()) {
      batch.put(
          column,
          Columns.repeat(
              column.type(),
              context.now(column, requireNonNull(column.mySql()).type().fractionDigits()),
              batch.rows()),
          new BitSet());
    }
  }

  /**
   * Gives updated rows the further values that MySQL would, and tests them. The batch has all that
   * those depend on.
   */
  public void update(Batch batch, UpdateEffects effects) {
    stamp(batch, effects);
    effects.generated().forEach(batch::forget);
    effects.generated().forEach(column -> filled(batch, column));
    effects.checks().forEach(check -> test(batch, check));
  }

  /** One column, with its default in the rows that lack a value. */
  public Column filled(Batch batch, TableColumn column) {
    Column given = batch.values(column);
    BitSet absent = batch.absent(column);
    if (given != null && absent.isEmpty()) {
      return given;
    }
    int[] rows = absent.stream().toArray();
    Column values = defaults(batch, column, rows);
    if (given != null) {
      int[] positions = IntStream.range(0, batch.rows()).toArray();
      for (int index = 0; index < rows.length; index++) {
        positions[rows[index]] = batch.rows() + index;
      }
      List<Block> both =
          List.of(new Block(List.of(given), given.size()), new Block(List.of(values), rows.length));
      values = Block.concatenate(both).column(0).take(positions, positions.length);
    }
    values = CarriedValues.carrier(column.type()).allowsNull() ? values : values.withNulls(null);
    batch.put(column, values, new BitSet());
    return values;
  }

  private Column defaults(Batch batch, TableColumn column, int[] rows) {
    Type type = column.type();
    String expression = column.defaultExpression();
    Column declared =
        column.mySql() == null ? null : mySqlDefaults(batch, column, column.mySql(), rows);
    if (declared != null) {
      return declared;
    }
    if (expression.isEmpty()) {
      if (type.allowsNull() || type.bare() instanceof Type.Text || type instanceof Type.Int) {
        return Columns.repeat(type, Value.NULL, rows.length);
      }
      expression = "defaultValueOfTypeName(" + SqlText.string(type.sql()) + ")";
    }
    String value = SqlText.cast(expression, type);
    boolean checked = type.bare() instanceof Type.Int(int bits, _) && bits < 256;
    // The second column is the number that the cast has wrapped, if it has.
    String wide = SqlText.cast(expression, new Type.Int(256, true).nullable());
    String selected =
        checked
            ? "%1$s, if(%1$s != %2$s, toString(%2$s), NULL)".formatted(value, wide)
            : CarriedValues.encodeExactly(value, type);
    NativeBlock result =
        evaluate(
            batch, selected, expression, rows, (row, failure) -> batch.at(row, column, failure));
    for (int row = 0; checked && row < rows.length; row++) {
      if (!result.block().column(1).nullAt(row)) {
        Value number = Columns.valueAt(Types.STRING, result.block().column(1), row);
        throw batch.at(
            rows[row],
            column,
            new WeftException(
                ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                "its default, " + number + ", is out of range for " + type.sql()));
      }
    }
    return result.block().column(0);
  }

  /** Null where ClickHouse's declaration has the say. */
  private @Nullable Column mySqlDefaults(
      Batch batch, TableColumn column, MySqlColumn declared, int[] rows) {
    String expression = column.isGenerated() ? declared.generated() : declared.defaultExpression();
    if (!expression.isEmpty()) {
      RowFormula formula =
          RowFormula.ofTable(context, Unrounded.of(expression, MySqlExpressions.parse(expression)));
      boolean marked = inProgress.add(column.name());
      Column values =
          evaluate(batch, formula, rows, (row, failure) -> batch.at(row, column, failure));
      if (marked) {
        inProgress.remove(column.name());
      }
      return context.converted(batch.part(rows), column, formula.type(), values);
    }
    Matcher now = NOW.matcher(column.defaultExpression());
    Value constant;
    if (now.matches()) {
      constant = context.now(column, Integer.parseInt(now.group(1)));
    } else if (column.defaultExpression().isEmpty()) {
      if (!column.type().allowsNull()
          && !declared.autoIncrement()
          && declared.type().name() != MySqlType.Name.ENUM) {
        throw batch.at(rows[0], UpdateEffects.noDefault(column));
      }
      constant = null;
    } else {
      constant = ColumnDefault.constant(column);
    }
    return constant == null ? null : Columns.repeat(column.type(), constant, rows.length);
  }

  /** Fails the first row for which one of MySQL's checks is false. */
  private void test(Batch batch, MySqlTable.Check check) {
    RowFormula broken = RowFormula.ofTable(context, "(" + check.condition() + ") IS FALSE");
    long[] flags =
        Columns.widen(
            broken.type(),
            evaluate(batch, broken, IntStream.range(0, batch.rows()).toArray(), batch::at));
    for (int row = 0; row < flags.length; row++) {
      if (flags[row] != 0) {
        throw violation(batch, row, new Check(check.name(), check.condition()), broken.inputs());
      }
    }
  }

  private Column evaluate(
      Batch batch,
      RowFormula formula,
      int[] rows,
      BiFunction<Integer, WeftException, WeftException> blame) {
    List<Column> inputs = new ArrayList<>();
    for (TableColumn input : formula.inputs()) {
      if (inProgress.contains(input.name())) {
        throw new WeftException(
            ErrorCode.BAD_ARGUMENTS,
            "The value of the column " + input.name() + " depends on itself");
      }
      inputs.add(filled(batch, input).take(rows, rows.length));
    }
    return formula.evaluate(
        context.calculator(),
        new Block(inputs, rows.length),
        (row, failure) -> blame.apply(rows[row], failure));
  }

  private WeftException violation(Batch batch, int row, Check check, List<TableColumn> named) {
    StringJoiner values = new StringJoiner(", ", " with ", "").setEmptyValue("");
    for (TableColumn column : named) {
      values.add(
          column.name()
              + " = "
              + ValueFormatter.text(
                  column.type(), Columns.valueAt(column.type(), filled(batch, column), row)));
    }
    return batch.at(
        row,
        new WeftException(
            ErrorCode.VIOLATED_CONSTRAINT,
            "it breaks the constraint " + check.name() + " (" + check.condition() + ")" + values));
  }

  private void test(Batch batch, Check check) {
    int[] rows = IntStream.range(0, batch.rows()).toArray();
    String passes = "toUInt8(ifNull((" + check.condition() + ") != 0, 0))";
    long[] passed =
        Columns.widen(
            Types.UINT8,
            evaluate(batch, passes, check.condition(), rows, batch::at).block().column(0));
    for (int row = 0; row < passed.length; row++) {
      if (passed[row] == 0) {
        throw violation(batch, row, check, context.mentionedIn(check.condition()));
      }
    }
  }

  /**
   * Evaluates {@code selected}, which needs the columns that {@code expression} names, in some
   * rows.
   */
  private NativeBlock evaluate(
      Batch batch,
      String selected,
      String expression,
      int[] rows,
      BiFunction<Integer, WeftException, WeftException> blame) {
    List<Field> fields = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    for (TableColumn input : context.mentionedIn(expression)) {
      // A lambda's parameter may be called like a column, even like one that is being computed.
      if (inProgress.add(input.name())) {
        columns.add(filled(batch, input).take(rows, rows.length));
        fields.add(new Field(input.name(), input.type()));
        inProgress.remove(input.name());
      }
    }
    Block inputs = new Block(columns, rows.length);
    return RowEvaluator.namingRow(
        rows.length,
        count -> context.calculator().select(selected, fields, inputs.slice(0, count)),
        (row, failure) -> blame.apply(rows[row], failure));
  }

  private static List<Check> checks(String definition) {
    if (!definition.contains("CONSTRAINT")) {
      return List.of();
    }
    return Parser.definition(definition)
        .find(TableElement.Constraint.class)
        .filter(TableElement.Constraint::checked)
        .map(constraint -> new Check(constraint.name(), constraint.condition().span().text()))
        .toList();
  }
}
