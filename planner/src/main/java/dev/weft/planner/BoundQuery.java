package dev.weft.planner;

import dev.weft.block.Field;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.planner.logical.LogicalPlan;
import dev.weft.planner.logical.Parameterization;
import dev.weft.planner.logical.Variables;
import dev.weft.sql.mysql.MySqlType;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a front end makes of a query.
 *
 * @param fields the result's columns, as the client is told of them. A bare type becomes Nullable
 *     if the column can be NULL
 * @param variables has made the plan's variables, and makes those that later phases add
 * @param literals those of the statement's literals that are parameters of the plan
 * @param presentation see {@link MasterReply.Planned}
 * @param declared see {@link PhysicalPlan}
 */
record BoundQuery(
    LogicalPlan plan,
    List<Field> fields,
    Variables variables,
    Parameterization literals,
    @Nullable SqlTemplate presentation,
    Map<Integer, MySqlType> declared) {}
