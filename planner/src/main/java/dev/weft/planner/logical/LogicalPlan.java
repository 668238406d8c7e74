package dev.weft.planner.logical;

import java.util.List;

/** A query's relation, and its result's columns in order. A variable may stand for several. */
public record LogicalPlan(Relation relation, List<Variable> columns) {}
