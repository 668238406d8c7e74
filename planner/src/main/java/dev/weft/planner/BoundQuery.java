package dev.weft.planner;

import dev.weft.block.Field;
import dev.weft.planner.bind.LiftedLiterals;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Variables;
import java.util.List;

/**
 * What the front end makes of a query.
 *
 * @param fields the result's columns, as the client is told of them
 * @param variables has made the plan's variables, and makes those that later phases add
 * @param literals those of the statement's literals that are parameters of the plan
 * @param readsTableFunctions whether the plan rests on columns that an outside source named just
 *     now
 */
record BoundQuery(
    LogicalPlan plan,
    List<Field> fields,
    Variables variables,
    LiftedLiterals literals,
    boolean explain,
    boolean analyze,
    boolean readsTableFunctions) {}
