package dev.weft.initiator.insert;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.TableColumn;
import dev.weft.sql.Dialect;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.text.Unrounded;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Query;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Computes the cells of VALUES that differ only in strings and integers, such as {@code MD5('a')}
 * and {@code MD5('b')}, as one expression over columns. Planning each alone takes milliseconds.
 */
record SimilarCells(InsertContext context, TableColumn column, List<Expression> cells) {
  /** Takes a row's value. */
  interface Results {
    void put(int row, Type type, Value value);
  }

  private static final int FEWEST = 16;

  /**
   * Their text is the same whether an argument is a constant or not. That of others may show more
   * digits of a second.
   */
  private static final Pattern SAME_TEXT =
      Pattern.compile(
          "(?i)md5|sha\\d?|(un)?hex|(from|to)_base64|concat(_ws)?|upper|lower|[lr]pad|repeat|replace|json_(object|array|quote)");

  /** Gives the rows that are left to be planned alone. */
  List<Integer> evaluate(List<Integer> rows, Results results) {
    if (rows.size() < FEWEST) {
      return rows;
    }
    BitSet done = new BitSet();
    Map<String, List<Integer>> byShape =
        rows.stream()
            .filter(row -> isSuitable(cells.get(row)))
            .collect(Collectors.groupingBy(row -> shape(cells.get(row))));
    byShape.values().stream()
        .filter(group -> group.size() >= FEWEST)
        .forEach(group -> evaluate(group, results, done));
    return rows.stream().filter(row -> !done.get(row)).toList();
  }

  private void evaluate(List<Integer> group, Results results, BitSet done) {
    List<List<Expression.Literal>> literals =
        group.stream().map(row -> literals(cells.get(row))).toList();
    SqlPrinter printer = new SqlPrinter(Dialect.MYSQL);
    List<TableColumn> inputs = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    for (int index = 0; index < literals.getFirst().size(); index++) {
      int position = index;
      Expression.Literal first = literals.getFirst().get(index);
      if (literals.stream().anyMatch(each -> !each.get(position).text().equals(first.text()))) {
        boolean text = first.kind() == Expression.Literal.Kind.STRING;
        inputs.add(
            text
                ? RowFormula.text("weft_" + index, Types.STRING)
                : new TableColumn("weft_" + index, Types.INT64, TableColumn.Kind.ORDINARY, "", ""));
        columns.add(
            Columns.of(
                inputs.getLast().type(),
                literals.stream()
                    .map(each -> each.get(position))
                    .map(
                        each ->
                            text
                                ? new Value.Bytes(each.bytes())
                                : Value.of(Long.parseLong(each.text())))
                    .toList()));
        printer.replace(first.span(), " " + inputs.getLast().name());
      }
    }
    Expression model = cells.get(group.getFirst());
    RowFormula formula;
    Column values;
    try {
      formula =
          RowFormula.of(
              context.calculator(),
              context.session(),
              Unrounded.of(printer.print(model.span()), model),
              inputs);
      values =
          formula.evaluate(
              context.calculator(), new Block(columns, group.size()), (_, failure) -> failure);
    } catch (WeftException _) {
      // An argument must be a constant, or else the cell's own plan names the mistake.
      return;
    }
    for (int index = 0; index < group.size(); index++) {
      // A column's invalid date is NULL, where a constant's is an error.
      if (!values.nullAt(index)) {
        results.put(
            group.get(index), formula.type(), Columns.valueAt(formula.type(), values, index));
        done.set(group.get(index));
      }
    }
  }

  private boolean isSuitable(Expression cell) {
    boolean isString =
        column.type().bare() instanceof Type.Text
            || column.type().bare() instanceof Type.FixedString;
    return isString
        ? cell.find(Node.class)
            .allMatch(
                part ->
                    part instanceof Expression.Literal
                        || (part instanceof Expression.Call call
                            && SAME_TEXT.matcher(call.name()).matches()))
        : cell.find(Node.class)
            .noneMatch(
                part ->
                    part instanceof Query
                        || part instanceof Expression.PrefixedString
                        || part instanceof Expression.Cast);
  }

  private static String shape(Expression cell) {
    SqlPrinter printer = new SqlPrinter(Dialect.MYSQL);
    literals(cell).forEach(literal -> printer.replace(literal.span(), "?" + literal.kind()));
    return printer.print(cell.span());
  }

  private static List<Expression.Literal> literals(Expression cell) {
    return cell.find(Expression.Literal.class)
        .filter(
            literal ->
                literal.kind() == Expression.Literal.Kind.STRING
                    || literal.text().matches("-?\\d{1,18}"))
        .toList();
  }
}
