package dev.weft.master.bind;

import dev.weft.master.logical.Relation;
import dev.weft.master.logical.Variable;
import java.util.List;

/** A query's relation, and its result's columns in order. A variable may stand for several. */
public record Bound(Relation relation, List<Variable> columns) {}
