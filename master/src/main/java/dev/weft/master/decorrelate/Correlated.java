package dev.weft.master.decorrelate;

import dev.weft.master.logical.Relation;
import dev.weft.master.logical.Scalar;
import java.util.List;

/**
 * A relation that reads no outer column, and the conditions under which one of its rows belongs to
 * an outer row.
 */
record Correlated(Relation relation, List<Scalar> conditions) {}
