package dev.weft.planner.listing;

import com.google.common.base.Ascii;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes the tests of some columns against constants ignore the case of ASCII letters. */
final class CaseInsensitiveFilters {
  private static final Set<Kernel> TESTS =
      Set.of(Kernel.EQUAL, Kernel.NOT_EQUAL, Kernel.NOT_DISTINCT, Kernel.IN_SET, Kernel.LIKE);

  /** The case-insensitive columns. The set grows by the names that subqueries give them. */
  private final Set<Variable> columns;

  CaseInsensitiveFilters(Set<Variable> columns) {
    this.columns = new HashSet<>(columns);
  }

  Relation apply(Relation relation) {
    return switch (Relations.mapInputs(relation, this::apply)) {
      case Relation.Filter(Relation input, List<Scalar> conditions) ->
          new Relation.Filter(input, rewrite(conditions));
      case Relation.Join join ->
          new Relation.Join(
              join.kind(), join.left(), join.right(), rewrite(join.conditions()), join.mark());
      case Relation.Project project -> project(project);
      case Relation other -> other;
    };
  }

  private Relation project(Relation.Project project) {
    Map<Variable, Scalar> assignments = new LinkedHashMap<>();
    project
        .assignments()
        .forEach(
            (output, value) -> {
              assignments.put(output, Scalars.rewrite(value, this::test));
              if (isColumn(value)) {
                columns.add(output);
              }
            });
    return new Relation.Project(project.input(), assignments);
  }

  private List<Scalar> rewrite(List<Scalar> conditions) {
    return conditions.stream().map(condition -> Scalars.rewrite(condition, this::test)).toList();
  }

  private @Nullable Scalar test(Scalar scalar) {
    return scalar instanceof Scalar.Call(Kernel kernel, List<Scalar> arguments, Type type)
            && TESTS.contains(kernel)
            && arguments.stream().anyMatch(this::isColumn)
            && arguments.stream().anyMatch(Scalar.Constant.class::isInstance)
        ? Scalars.call(kernel, type, arguments.stream().map(CaseInsensitiveFilters::lower).toList())
        : null;
  }

  private boolean isColumn(Scalar scalar) {
    return scalar instanceof Variable variable && columns.contains(variable);
  }

  private static Scalar lower(Scalar text) {
    return text instanceof Scalar.Constant(Value value, Type type)
        ? new Scalar.Constant(lower(value), type)
        : new Scalar.EngineCall(
            "lower", null, List.of(text), List.of(Types.STRING.nullable()), Types.STRING, true);
  }

  private static Value lower(Value value) {
    return switch (value) {
      case Value.Bytes text -> Value.of(Ascii.toLowerCase(text.toString()));
      case Value.Items(List<Value> items) ->
          new Value.Items(items.stream().map(CaseInsensitiveFilters::lower).distinct().toList());
      default -> value;
    };
  }
}
