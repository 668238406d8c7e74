package dev.weft.planner.desugar;

import dev.weft.block.Field;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.Query.Generated.Kind;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/** Desugars the table functions that read nothing but their arguments, each to a subquery. */
final class GeneratorDesugarer {
  private final Desugarer all;

  GeneratorDesugarer(Desugarer all) {
    this.all = all;
  }

  /** Empty for any other function. */
  Optional<SqlNode> query(Expression.Call call) {
    List<Expression> arguments = call.arguments();
    return Optional.ofNullable(
        switch (call.name().toLowerCase(Locale.ROOT)) {
          case "numbers", "numbers_mt" ->
              generated(call, Kind.NUMBERS, List.of(new Field("number", Types.UINT64)), arguments);
          case "zeros", "zeros_mt" ->
              generated(call, Kind.ZEROS, List.of(new Field("zero", Types.UINT8)), arguments);
          case "generate_series", "generateseries" ->
              generated(
                  call,
                  Kind.SERIES,
                  List.of(new Field("generate_series", Types.UINT64)),
                  arguments);
          case "primes" ->
              generated(call, Kind.PRIMES, List.of(new Field("prime", Types.UINT64)), arguments);
          case "generaterandom" ->
              generated(call, Kind.RANDOM, structure(call), arguments.subList(1, arguments.size()));
          case "null" ->
              generated(
                  call, Kind.NO_ROWS, structure(call), arguments.subList(1, arguments.size()));
          case "values" -> values(call);
          case "view" -> {
            if (arguments.size() != 1
                || !(arguments.getFirst() instanceof Expression.Subquery(_, Query query))) {
              throw Desugarer.expected(call, "view(query)");
            }
            yield all.queries.query(query);
          }
          default -> null;
        });
  }

  private SqlNode generated(
      Expression.Call call, Kind kind, List<Field> columns, List<Expression> arguments) {
    SourceLocation place = Desugarer.place(call);
    return SelectDesugarer.of(
        List.of(new Term(new Form.Generator(kind, columns), all.terms(arguments), place)),
        null,
        false,
        place);
  }

  /** As in ClickHouse, a first string that is no structure is a row. */
  private SqlNode values(Expression.Call call) {
    List<Expression> arguments = call.arguments();
    if (arguments.isEmpty()) {
      throw Desugarer.expected(call, "a row");
    }
    List<Field> columns = arguments.size() > 1 ? columnsIn(arguments.getFirst()) : List.of();
    return QueryDesugarer.balanced(
        SqlStdOperatorTable.UNION_ALL,
        arguments.stream().skip(columns.isEmpty() ? 0 : 1).map(row -> row(row, columns)).toList());
  }

  private SqlNode row(Expression written, List<Field> columns) {
    SourceLocation place = Desugarer.place(written);
    Term row = all.term(written);
    boolean whole =
        !row.calls("tuple")
            || (columns.size() == 1 && columns.getFirst().type() instanceof Type.Tuple);
    List<Term> values = whole ? List.of(row) : row.operands();
    if (!columns.isEmpty() && values.size() != columns.size()) {
      throw Desugarer.expected(written, "a row of " + columns.size() + " values");
    }
    List<Term> items = new ArrayList<>();
    for (Term value : values) {
      Field column = columns.isEmpty() ? null : columns.get(items.size());
      items.add(
          column == null
              ? new Term(new Form.Item("c" + (items.size() + 1), false), List.of(value), place)
              : new Term(
                  new Form.Item(column.name(), false),
                  List.of(new Term(new Form.Cast(column.type()), List.of(value), place)),
                  place));
    }
    return SelectDesugarer.of(items, null, false, place);
  }

  private static List<Field> structure(Expression.Call call) {
    List<Field> columns =
        call.arguments().isEmpty() ? List.of() : columnsIn(call.arguments().getFirst());
    if (columns.isEmpty()) {
      throw Desugarer.expected(
          call, "a structure such as 'a Int32, b String' as the first argument");
    }
    return columns;
  }

  /** Empty unless it is a string that lists names with ClickHouse's types. */
  private static List<Field> columnsIn(Expression written) {
    try {
      return written
                  .string()
                  .map(text -> CastTypes.of(Parser.type("Tuple(" + text + ")")))
                  .orElse(null)
              instanceof Type.Tuple(List<Type> types, List<String> names)
          ? IntStream.range(0, names.size())
              .mapToObj(index -> new Field(names.get(index), types.get(index)))
              .toList()
          : List.of();
    } catch (WeftException _) {
      return List.of();
    }
  }
}
