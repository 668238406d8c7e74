package dev.weft.initiator.insert;

import dev.weft.block.Block;
import dev.weft.block.ErrorCode;
import dev.weft.block.Excerpt;
import dev.weft.block.SqlText;
import dev.weft.block.WeftException;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.Confinement;
import dev.weft.plan.lexer.Lexer;
import dev.weft.plan.lexer.Phrase;
import dev.weft.plan.lexer.Token;
import dev.weft.plan.lexer.TokenCursor;
import dev.weft.plan.settings.Dialect;
import dev.weft.plan.settings.Settings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The rows of VALUES. Weft cuts them into cells, and ClickHouse evaluates those that are
 * expressions.
 */
final class ValuesSource implements RowSource {
  private static final int BATCH_ROWS = 8192;

  private final InsertContext context;
  private final Confinement confinement;
  private final Dialect dialect;
  private final String text;
  private final Lexer lexer;
  private Token token;
  private long batchTokens;

  ValuesSource(InsertContext context, Confinement confinement, String text) {
    this.confinement = confinement;
    this.context = context;
    this.dialect = context.session().settings().get(Settings.SQL_DIALECT);
    this.text = text;
    this.lexer = new Lexer(text, dialect);
    this.token = lexer.next();
  }

  @Override
  public void read(Consumer<Batch> sink) {
    long done = 0;
    while (!atEnd()) {
      List<List<List<Token>>> rows = new ArrayList<>();
      batchTokens = 0;
      try {
        while (rows.size() < BATCH_ROWS && batchTokens < TokenCursor.MOST_TOKENS / 4 && !atEnd()) {
          rows.add(row());
        }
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

  private boolean atEnd() {
    if (accept(";") && token.kind() != Token.Kind.END) {
      throw unexpected("the end of the statement");
    }
    return token.kind() == Token.Kind.END;
  }

  private List<List<Token>> row() {
    if (!accept("(")) {
      throw unexpected("(");
    }
    List<List<Token>> cells = new ArrayList<>();
    do {
      cells.add(Literals.item(() -> token, this::next));
      if (cells.getLast().isEmpty()) {
        throw unexpected("a value");
      }
      if (cells.getLast().size() > 1) {
        confinement.check(new Phrase(text, cells.getLast()));
      }
    } while (accept(","));
    if (!accept(")")) {
      throw unexpected(")");
    }
    if (cells.size() != context.given().size()) {
      throw new WeftException(
          ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH,
          "it has " + cells.size() + " values for " + context.given().size() + " columns");
    }
    if (token.is("ON")) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED, "ON DUPLICATE KEY UPDATE is not supported");
    }
    accept(",");
    return cells;
  }

  private void fill(Batch batch, TableColumn column, List<List<Token>> cells) {
    boolean nullIsDefault = !context.strict() && !Opaques.carrier(column.type()).allowsNull();
    BitSet absent = new BitSet();
    for (int row = 0; row < cells.size(); row++) {
      Token first = cells.get(row).getFirst();
      absent.set(
          row,
          cells.get(row).size() == 1
              && (first.is("DEFAULT") || (nullIsDefault && first.is("NULL"))));
    }
    batch.put(
        column,
        context.strict() ? checked(batch, column, cells, absent) : unchecked(batch, column, cells),
        absent);
  }

  private Column unchecked(Batch batch, TableColumn column, List<List<Token>> cells) {
    return Calculator.namingRow(
        cells.size(),
        count ->
            context
                .calculator()
                .readValues(
                    column.type(),
                    cells.stream()
                        .limit(count)
                        .map(cell -> Literals.sql(cell, dialect, false))
                        .toList()),
        (row, failure) -> batch.at(row, column, failure));
  }

  private Column checked(Batch batch, TableColumn column, List<List<Token>> cells, BitSet absent) {
    Value[] values = new Value[cells.size()];
    Arrays.fill(values, Value.NULL);
    Map<String, List<Integer>> expressions = new LinkedHashMap<>();
    for (int row = absent.nextClearBit(0);
        row < values.length;
        row = absent.nextClearBit(row + 1)) {
      try {
        Value literal = Literals.value(column.type(), cells.get(row), dialect);
        if (literal == null) {
          expressions
              .computeIfAbsent(Literals.sql(cells.get(row), dialect, true), _ -> new ArrayList<>())
              .add(row);
        } else {
          values[row] = literal;
        }
      } catch (WeftException failure) {
        throw batch.at(row, column, failure);
      }
    }
    expressions.forEach((sql, rows) -> evaluate(batch, column, sql, rows, values));
    return Columns.of(column.type(), Arrays.asList(values));
  }

  /** Rows with the same expression share a query, but each gets its own random number. */
  private void evaluate(
      Batch batch, TableColumn column, String sql, List<Integer> rows, Value[] values) {
    context.cancellation().check();
    Type type = column.type();
    int index = 0;
    try {
      String selected =
          Opaques.is(type) ? Opaques.encode(SqlText.cast(sql, type), type) : "(" + sql + ")";
      NativeBlock result =
          context.calculator().select(selected, List.of(), new Block(List.of(), rows.size()));
      Type from = result.fields().getFirst().type();
      for (; index < rows.size(); index++) {
        values[rows.get(index)] =
            Conversion.value(from, Columns.valueAt(from, result.block().column(0), index), type);
      }
    } catch (WeftException failure) {
      throw batch.at(rows.get(index), column, failure);
    }
  }

  private Token next() {
    if (++batchTokens > TokenCursor.MOST_TOKENS) {
      throw TokenCursor.tooManyTokens();
    }
    Token taken = token;
    token = lexer.next();
    return taken;
  }

  private boolean accept(String symbol) {
    boolean present = token.is(symbol);
    if (present) {
      next();
    }
    return present;
  }

  private WeftException unexpected(String expected) {
    String found =
        token.kind() == Token.Kind.END
            ? "the statement ends"
            : "found " + Excerpt.of(token.text(), 40);
    return new WeftException(
        ErrorCode.SYNTAX_ERROR, "Syntax error: expected " + expected + ", but " + found);
  }
}
