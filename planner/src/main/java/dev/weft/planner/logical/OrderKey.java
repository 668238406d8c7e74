package dev.weft.planner.logical;

import java.util.List;

/** One key of an order. */
public record OrderKey(Variable variable, boolean descending, boolean nullsFirst) {
  public static List<Variable> variables(List<OrderKey> order) {
    return order.stream().map(OrderKey::variable).toList();
  }
}
