package dev.weft.planner.function;

import com.google.common.collect.Streams;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.resolved.Form;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The aggregates that only MySQL has, as formulas over ClickHouse's. */
final class MySqlAggregates {
  /** One of ClickHouse's aggregates over the call's rows, less those that fail the conditions. */
  interface Folding {
    Scalar of(String function, Scalar argument, List<Scalar> conditions);
  }

  private static final Set<String> NAMES =
      Set.of("group_concat", "json_arrayagg", "json_objectagg", "bit_and", "bit_or", "bit_xor");

  private final MySqlCall call;
  private final Folding folding;

  MySqlAggregates(MySqlCall call, Folding folding) {
    this.call = call;
    this.folding = folding;
  }

  static boolean defines(String name) {
    return NAMES.contains(name.toLowerCase(Locale.ROOT));
  }

  Scalar result(Form.Call form) {
    if (call.name().equals("group_concat")) {
      return concatenation(form.parameters(), form.distinct());
    }
    int arity = call.name().equals("json_objectagg") ? 2 : 1;
    ScalarFunctions.checkArity(call.name(), call.size(), arity, arity);
    if (form.distinct()) {
      throw call.unsupported("it has DISTINCT");
    }
    return switch (call.name()) {
      case "json_arrayagg" -> json("[", MySqlJson.element(call.coercions(), call.get(0)), "]");
      case "json_objectagg" ->
          json("{", MySqlJson.member(call.coercions(), call.get(0), call.get(1)), "}");
      case "bit_and" -> bits("groupBitAnd", "bitNot(toUInt64(0))");
      case "bit_or" -> bits("groupBitOr", "toUInt64(0)");
      default -> bits("groupBitXor", "toUInt64(0)");
    };
  }

  private Scalar bits(String function, String neutral) {
    return call.formula(
        "ifNull($1, " + neutral + ")", folding.of(function, MySqlNumbers.bits(call, 0), List.of()));
  }

  private Scalar json(String opening, Scalar part, String closing) {
    return MySqlJson.labelled(
        call.engine(),
        call.formula(
            "if(empty($1), NULL, concat('%s', arrayStringConcat(arraySort($1), ', '), '%s'))"
                .formatted(opening, closing),
            folding.of("groupArray", part, List.of())));
  }

  /**
   * The parameters are the separator and whether each key descends; then come the values, and the
   * keys. Ties are in the order of the text, so that no answer depends on how rows are spread.
   */
  private Scalar concatenation(int parameters, boolean distinct) {
    Collations collations = call.functions().collations();
    int keys = parameters - 1;
    int values = call.size() - parameters - keys;
    List<Scalar> shown =
        IntStream.range(parameters, parameters + values).mapToObj(call::text).toList();
    // A row has, for DISTINCT, the texts' own keys; then the texts, and the sort keys.
    int own = distinct ? values : 0;
    List<Scalar> fields =
        Streams.concat(
                shown.stream().limit(own).map(collations::groupKey),
                shown.stream(),
                call.arguments().stream()
                    .skip(parameters + values)
                    .map(Comparisons::ordered)
                    .map(collations::orderKey))
            .toList();
    List<Scalar> present =
        shown.stream().map(value -> Scalars.not(Scalars.test(Kernel.IS_NULL, value))).toList();
    Scalar rows =
        call.engine()
            .call(
                "arraySort",
                folding.of(
                    distinct ? "groupUniqArray" : "groupArray",
                    call.engine().call("tuple", fields),
                    present));
    // Each sort keeps the order of its ties, so the first key comes last.
    for (int key = keys; key > 0; key--) {
      boolean descending = call.get(key).equals(Scalars.TRUE);
      rows =
          call.formula(
              "%s((@row, @place) -> (isNotNull(@row.%d), @row.%d, %s@place), $1, arrayEnumerate($1))"
                  .formatted(
                      descending ? "arrayReverseSort" : "arraySort",
                      own + values + key,
                      own + values + key,
                      descending ? "-" : ""),
              rows);
    }
    String kept =
        distinct
            ? "arrayFilter((@row, @copy) -> @copy = 1, $1, arrayEnumerateUniq(arrayMap(@row -> tuple("
                + fields(0, values)
                + "), $1)))"
            : "$1";
    return collations.declaring(
        call.formula(
            "if(empty($1), NULL, arrayStringConcat(arrayMap(@row -> concat('', %s), %s), $2))"
                .formatted(fields(own, values), kept),
            rows,
            call.get(0)),
        collations.ofAny(shown).or(collations.literal()).changed());
  }

  private static String fields(int skipped, int count) {
    return IntStream.rangeClosed(skipped + 1, skipped + count)
        .mapToObj(field -> "assumeNotNull(@row." + field + ")")
        .collect(Collectors.joining(", "));
  }
}
