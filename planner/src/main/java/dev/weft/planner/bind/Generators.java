package dev.weft.planner.bind;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.resolved.Query;
import dev.weft.planner.resolved.Term;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Binds the table functions that make rows from whole numbers. */
final class Generators {
  /** The estimate for rows without an end, which a LIMIT must cut. */
  private static final double ENDLESS = 1e9;

  private Generators() {}

  static LogicalPlan bind(Binding binding, Query.Generated query) {
    List<BigInteger> numbers =
        query.arguments().stream().map(argument -> number(binding, argument)).toList();
    Map<Variable, String> columns = new LinkedHashMap<>();
    query
        .columns()
        .forEach(
            column ->
                columns.put(
                    binding.fresh(column.name(), column.type(), column.type().allowsNull()),
                    SqlText.identifier(column.name())));
    List<Variable> outputs = List.copyOf(columns.keySet());
    String name =
        switch (query.kind()) {
          case NUMBERS -> "numbers";
          case ZEROS -> "zeros";
          case SERIES -> "generate_series";
          case PRIMES -> "primes";
          case RANDOM -> "generateRandom";
          case NO_ROWS -> "null";
        };
    int most =
        switch (query.kind()) {
          case NUMBERS, SERIES, PRIMES, RANDOM -> 3;
          case ZEROS -> 1;
          case NO_ROWS -> 0;
        };
    int least = query.kind() == Query.Generated.Kind.SERIES ? 2 : 0;
    if (numbers.size() < least || numbers.size() > most) {
      throw query
          .place()
          .error(
              ErrorCode.BAD_ARGUMENTS,
              "The table function " + name + " takes from " + least + " to " + most + " numbers");
    }
    if (query.kind() == Query.Generated.Kind.NO_ROWS) {
      return new LogicalPlan(Relations.empty(outputs), outputs);
    }
    List<String> arguments = new ArrayList<>(numbers.stream().map(BigInteger::toString).toList());
    if (query.kind() == Query.Generated.Kind.RANDOM) {
      arguments.addFirst(
          SqlText.string(
              query.columns().stream()
                  .map(column -> SqlText.identifier(column.name()) + " " + column.type().sql())
                  .collect(Collectors.joining(", "))));
    }
    Set<Variable> nullable =
        outputs.stream().filter(binding::mayBeNull).collect(Collectors.toSet());
    return new LogicalPlan(
        new Relation.Generator(
            name + "(" + String.join(", ", arguments) + ")",
            columns,
            nullable,
            rows(query.kind(), numbers),
            false),
        outputs);
  }

  private static double rows(Query.Generated.Kind kind, List<BigInteger> numbers) {
    if (numbers.isEmpty() || kind == Query.Generated.Kind.RANDOM) {
      return ENDLESS;
    }
    double length =
        kind == Query.Generated.Kind.SERIES
            ? numbers.get(1).subtract(numbers.getFirst()).doubleValue() + 1
            : numbers.get(Math.min(1, numbers.size() - 1)).doubleValue();
    return Math.max(
        1, length / (numbers.size() == 3 ? Math.max(1, numbers.getLast().doubleValue()) : 1));
  }

  private static BigInteger number(Binding binding, Term argument) {
    Scalar value =
        new ExpressionBinder(binding, new Subqueries(binding), "a table function").bind(argument);
    Optional<BigDecimal> number =
        value instanceof Scalar.Constant(Value.Real(double real), _) && Double.isFinite(real)
            ? Optional.of(new BigDecimal(real))
            : Numbers.valueOf(value);
    return number
        .filter(exact -> exact.stripTrailingZeros().scale() <= 0)
        .map(BigDecimal::toBigInteger)
        .filter(Numbers.range(Types.UINT64)::contains)
        .orElseThrow(
            () ->
                argument
                    .place()
                    .error(
                        ErrorCode.BAD_ARGUMENTS,
                        "This argument of a table function must be a constant whole number from 0"));
  }
}
