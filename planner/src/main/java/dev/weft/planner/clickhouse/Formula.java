package dev.weft.planner.clickhouse;

import dev.weft.block.type.Type;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Collects the arguments of a formula while its text is being written. */
final class Formula {
  private final List<Typed> arguments = new ArrayList<>();

  /** The placeholder for an argument. */
  String of(Typed argument) {
    arguments.add(argument);
    return "$" + arguments.size();
  }

  String of(Variable column) {
    return of(new Typed(column, column.type()));
  }

  String of(List<Typed> several) {
    return several.stream().map(this::of).collect(Collectors.joining(", "));
  }

  Typed call(String name, String text, Type type) {
    return Typed.of(name, text, type, arguments);
  }

  Relation.Clause clause(String text) {
    return new Relation.Clause(text, arguments.stream().map(Typed::scalar).toList());
  }
}
