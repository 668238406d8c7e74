package dev.weft.plan.expression;

import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import java.util.List;

/**
 * A value computed from one row. Types in a plan have no LowCardinality at the top, and are
 * Nullable wherever a NULL can occur; a column may still come with a dictionary, or with a mask of
 * zeros.
 */
public sealed interface Expression {
  Type type();

  record ColumnReference(int index, Type type) implements Expression {}

  record Literal(Value value, Type type) implements Expression {}

  /** A constant that is bound when the query starts, by its index among the plan's parameters. */
  record Parameter(int slot, Type type) implements Expression {}

  record Call(Kernel kernel, List<Expression> arguments, Type type) implements Expression {}
}
