package dev.weft.planner.decorrelate;

import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Scalar;
import java.util.List;

/**
 * A relation that reads no outer column, and the conditions under which one of its rows belongs to
 * an outer row.
 */
record Correlated(Relation relation, List<Scalar> conditions) {}
