package dev.weft.initiator.insert;

import com.google.common.collect.Lists;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.ckbridge.input.Batch;
import dev.weft.ckbridge.input.CarriedValues;
import dev.weft.ckbridge.input.Conversion;
import dev.weft.ckbridge.input.Literals;
import dev.weft.ckbridge.input.MySqlConversion;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.parser.ValuesReader;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.text.Unrounded;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Operator;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The rows of VALUES. Weft cuts them into cells, and ClickHouse evaluates those that are
 * expressions. In MySQL's dialect a query does.
 */
final class ValuesSource implements RowSource {
  private static final int BATCH_ROWS = 8192;

  /** The expressions that share a query. */
  private static final int GROUP = 256;

  private static final Set<Operator> COLLECTIONS =
      EnumSet.of(Operator.ARRAY, Operator.TUPLE, Operator.MAP);

  private final InsertContext context;
  private final ExpressionChecker confinement;
  private final Conversion conversion;
  private final ValuesReader reader;
  private final Function<Statement.Select, BlockStream> queries;

  ValuesSource(
      InsertContext context,
      ExpressionChecker confinement,
      Function<Statement.Select, BlockStream> queries,
      String text) {
    this.queries = queries;
    this.confinement = confinement;
    this.context = context;
    this.conversion = context.reading().conversion();
    this.reader = new ValuesReader(text, context.session().settings().get(Settings.SQL_DIALECT));
  }

  @Override
  public void read(Consumer<Batch> sink) {
    long done = 0;
    while (!reader.atEnd()) {
      List<List<Expression>> rows = new ArrayList<>();

      try {
        do {
          rows.add(row());
        } while (rows.size() < BATCH_ROWS && !reader.filledBatch() && !reader.atEnd());
      } catch (WeftException failure) {
        throw new Batch(done, 0).at(rows.size(), failure);
      }
      Batch batch = new Batch(done, rows.size());
      for (int index = 0; index < context.given().size(); index++) {
        int position = index;
        fill(
            batch,
            context.given().get(index),
            rows.stream().map(row -> row.get(position)).toList());
      }
      sink.accept(batch);
      done += rows.size();
    }
  }

  private List<Expression> row() {
    List<Expression> cells = reader.row();
    if (cells.isEmpty()
        && context.session().settings().get(Settings.SQL_DIALECT) == Dialect.MYSQL) {
      return Collections.nCopies(
          context.given().size(),
          new Expression.Name(Span.of("DEFAULT", Dialect.MYSQL), List.of("DEFAULT")));
    }
    if (cells.size() != context.given().size()) {
      throw new WeftException(
          ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH,
          "it has " + cells.size() + " values for " + context.given().size() + " columns");
    }
    return cells;
  }

  private void fill(Batch batch, TableColumn column, List<Expression> cells) {
    boolean nullIsDefault = nullIsDefault(column);
    BitSet absent = new BitSet();
    for (int row = 0; row < cells.size(); row++) {
      Expression cell = cells.get(row);
      absent.set(
          row,
          cell instanceof Expression.Literal literal
              ? nullIsDefault && literal.kind() == Expression.Literal.Kind.NULL
              : cell instanceof Expression.Name && cell.span().text().equalsIgnoreCase("DEFAULT"));
    }
    batch.put(column, values(batch, column, cells, absent), absent);
  }

  /**
   * Whether ClickHouse's reader of VALUES takes a cell without evaluating it. One that it must
   * evaluate can spoil a Dynamic column's next rows.
   */
  private static boolean isPlainText(Expression cell) {
    return cell.find(Node.class)
        .allMatch(
            part ->
                switch (part) {
                  case Expression.Literal literal ->
                      switch (literal.kind()) {
                        case NUMBER -> literal.text().matches("-?\\d+(\\.\\d+)?");
                        case STRING -> literal.span().text().startsWith("'");
                        case BOOLEAN, NULL -> true;
                      };
                  case Expression.Operation list ->
                      list.span().text().matches("(?s)[\\[({].*")
                          && COLLECTIONS.contains(list.operator());
                  default -> false;
                });
  }

  /**
   * ClickHouse takes a Dynamic or a Variant value's type from its text, by rules that only its own
   * reader has.
   */
  private void infer(
      Batch batch, TableColumn column, List<Expression> cells, List<Integer> rows, Value[] values) {
    if (rows.isEmpty()) {
      return;
    }
    Type type = column.type();
    List<String> texts =
        rows.stream().map(row -> "(" + SqlPrinter.sql(cells.get(row)) + ")").toList();
    NativeBlock result =
        RowEvaluator.namingRow(
            rows.size(),
            count ->
                context
                    .calculator()
                    .parse(
                        CarriedValues.encodeExactly("value", type),
                        new Field("value", type),
                        texts.subList(0, count)),
            (index, failure) -> batch.at(rows.get(index), column, failure));
    for (int index = 0; index < rows.size(); index++) {
      values[rows.get(index)] =
          Columns.valueAt(result.fields().getFirst().type(), result.block().column(0), index);
    }
  }

  private Column values(Batch batch, TableColumn column, List<Expression> cells, BitSet absent) {
    Value[] values = new Value[cells.size()];
    Arrays.fill(values, Value.NULL);
    Map<String, List<Integer>> expressions = new LinkedHashMap<>();
    Settings settings = context.session().settings();
    boolean infers =
        CarriedValues.isSelfTyped(column.type())
            && !settings.meanStandard()
            && settings.get(Settings.SQL_DIALECT) != Dialect.MYSQL;
    List<Integer> inferred = new ArrayList<>();
    List<Integer> computed = new ArrayList<>();
    MySqlConversion declared =
        column.mySql() == null ? null : new MySqlConversion(conversion, column);
    for (int row = absent.nextClearBit(0);
        row < values.length;
        row = absent.nextClearBit(row + 1)) {
      if (infers && isPlainText(cells.get(row))) {
        inferred.add(row);
        continue;
      }
      try {
        Expression cell = cells.get(row);
        Value literal =
            declared == null
                ? Literals.value(conversion, column.type(), cell)
                : isNow(cell) ? context.now(column, 0) : declared.literal(cell);
        if (literal == null) {
          confine(cell, column);
          computed.add(row);
        } else {
          values[row] = literal;
        }
      } catch (WeftException failure) {
        throw batch.at(row, column, failure);
      }
    }
    SimilarCells.Results results =
        (row, from, value) -> {
          absent.set(row, value instanceof Value.Null && nullIsDefault(column));
          try {
            values[row] =
                declared == null
                    ? conversion.value(from, value, column.type())
                    : declared.value(from, value);
          } catch (WeftException failure) {
            throw batch.at(row, column, failure);
          }
        };
    for (int row :
        isQueried(column)
            ? new SimilarCells(context, column, cells).evaluate(computed, results)
            : computed) {
      expressions.computeIfAbsent(sql(cells.get(row), column), _ -> new ArrayList<>()).add(row);
    }
    // A group is computed for as many rows as its commonest expression has.
    List<Map.Entry<String, List<Integer>>> byRows =
        expressions.entrySet().stream()
            .sorted(Comparator.comparingInt(entry -> entry.getValue().size()))
            .toList();
    for (List<Map.Entry<String, List<Integer>>> group : Lists.partition(byRows, GROUP)) {
      evaluate(batch, column, group, results);
    }
    infer(batch, column, cells, inferred, values);
    return Columns.of(column.type(), Arrays.asList(values));
  }

  /**
   * Evaluates expressions, each for its rows. Rows with the same expression share it, but each gets
   * its own random number.
   */
  private void evaluate(
      Batch batch,
      TableColumn column,
      List<Map.Entry<String, List<Integer>>> group,
      SimilarCells.Results results) {
    context.cancellation().check();
    Type type = column.type();
    List<String> selected = group.stream().map(entry -> selected(entry.getKey(), type)).toList();
    Block rows = new Block(List.of(), group.getLast().getValue().size());
    NativeBlock result =
        RowEvaluator.namingRow(
            group.size(),
            count ->
                isQueried(column)
                    ? query(selected.subList(0, count), rows.rows())
                    : context
                        .calculator()
                        .select(String.join(", ", selected.subList(0, count)), List.of(), rows),
            (index, failure) -> batch.at(group.get(index).getValue().getFirst(), column, failure));
    for (int index = 0; index < group.size(); index++) {
      Type from = result.fields().get(index).type();
      int place = 0;
      for (int row : group.get(index).getValue()) {
        results.put(row, from, Columns.valueAt(from, result.block().column(index), place++));
      }
    }
  }

  /** Whether a query computes a column's expressions, so that they mean what they do in MySQL. */
  private boolean isQueried(TableColumn column) {
    return context.isOfMySql() && context.onStages() && !CarriedValues.is(column.type());
  }

  /** The commonest expression needs no query. */
  private boolean isNow(Expression cell) {
    return context.isOfMySql()
        && cell instanceof Expression.Call call
        && (call.is("NOW") || call.is("CURRENT_TIMESTAMP"))
        && call.arguments().isEmpty();
  }

  private void confine(Expression cell, TableColumn column) {
    // Subqueries and variables are the planner's to judge, as in any query.
    if (!isQueried(column)
        || cell.find(Node.class)
            .noneMatch(part -> part instanceof Query || part instanceof Expression.Variable)) {
      confinement.check(cell);
    }
  }

  private String sql(Expression cell, TableColumn column) {
    if (isQueried(column)) {
      return Unrounded.of(new SqlPrinter(Dialect.MYSQL).print(cell.span()), cell);
    }
    return Literals.sql(cell, context.session().settings().meanStandard());
  }

  private NativeBlock query(List<String> items, int rows) {
    String from =
        rows == 1
            ? ""
            : " FROM (SELECT number AS weft_row FROM numbers(" + rows + ")) AS weft_rows";
    try (BlockStream result =
        queries.apply(Parser.select("SELECT " + String.join(", ", items) + from, Dialect.MYSQL))) {
      List<Block> blocks = new ArrayList<>();
      for (Block block = result.next(); block != null; block = result.next()) {
        blocks.add(block);
      }
      if (result.fields().size() != items.size()
          || blocks.stream().mapToLong(Block::rows).sum() != rows) {
        throw new WeftException(
            ErrorCode.BAD_ARGUMENTS, "An expression must give one value for each row");
      }
      return new NativeBlock(result.fields(), Block.concatenate(blocks));
    }
  }

  private static String selected(String sql, Type type) {
    return CarriedValues.is(type)
        ? CarriedValues.encodeExactly(SqlText.cast(sql, type), type)
        : "(" + sql + ")";
  }

  private boolean nullIsDefault(TableColumn column) {
    return conversion.nullIsDefault() && !CarriedValues.carrier(column.type()).allowsNull();
  }
}
