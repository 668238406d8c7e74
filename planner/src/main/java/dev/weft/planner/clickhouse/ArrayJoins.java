package dev.weft.planner.clickhouse;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.planner.logical.OrderKey;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Variable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** ARRAY JOIN and the function {@code arrayJoin}. */
final class ArrayJoins {
  private ArrayJoins() {}

  /** Repeats each row for each element of its arrays, and gives the elements. */
  static List<Typed> unnest(
      Context context, Rows rows, List<Typed> arrays, List<Type> types, boolean keepsEmpty) {
    if (arrays.stream().anyMatch(array -> array.type() instanceof Type.Opaque)) {
      Unsupported.refuseIf(
          arrays.size() > 1 || keepsEmpty,
          "Such an ARRAY JOIN of " + arrays.getFirst().type().sql());
      Typed element = Typed.call("arrayJoin", types.getFirst(), rows.arguments(arrays));
      rows.order = List.of();
      return List.of(
          element.with(
              rows.select("Unnest", List.of(element), Relation.Clause.NONE, null).getFirst()));
    }
    Map<Variable, Variable> elements = new LinkedHashMap<>();
    List<Typed> all = new ArrayList<>(arrays);
    // Ordered rows stay so, and so do the elements of a single row.
    boolean ordered = !rows.order.isEmpty() || Relations.hasExactlyOneRow(rows.relation);
    if (ordered) {
      all.add(
          Typed.of(
              "arrayEnumerate",
              "range(length($1))",
              new Type.Array(Types.UINT64),
              arrays.subList(0, 1)));
    }
    List<Variable> columns = rows.variablesFor(all);
    List<Variable> results =
        IntStream.range(0, all.size())
            .mapToObj(
                index ->
                    context.variables.fresh(
                        "element", index < types.size() ? types.get(index) : Types.UINT64))
            .toList();
    IntStream.range(0, all.size())
        .forEach(index -> elements.put(results.get(index), columns.get(index)));
    rows.relation = new Relation.Unnest(rows.relation, elements, keepsEmpty, List.of());
    if (keepsEmpty) {
      context.padded.addAll(results);
    }
    if (ordered) {
      rows.order =
          Relations.concatenate(rows.order, List.of(new OrderKey(results.getLast(), false, false)));
    }
    return IntStream.range(0, types.size())
        .mapToObj(index -> new Typed(results.get(index), types.get(index)))
        .toList();
  }
}
