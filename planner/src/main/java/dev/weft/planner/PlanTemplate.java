package dev.weft.planner;

import dev.weft.block.type.Value;
import dev.weft.plan.message.MasterReply;
import dev.weft.sql.tree.Expression.Literal;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * A plan, and the statements that it serves: those that differ from its own only in some literals.
 *
 * @param free which of the statement's numbers and strings may differ
 * @param values the plan's literals for such a statement's numbers and strings; or empty, if they
 *     need another plan
 */
public record PlanTemplate(
    MasterReply.Planned planned,
    BitSet free,
    Function<List<Literal>, Optional<List<Value>>> values) {
  public static PlanTemplate fixed(MasterReply.Planned planned) {
    return new PlanTemplate(planned, new BitSet(), _ -> Optional.of(planned.literals()));
  }

  static PlanTemplate once(MasterReply.Planned planned) {
    return new PlanTemplate(planned, new BitSet(), _ -> Optional.empty());
  }

  public Optional<MasterReply.Planned> serving(List<Literal> literals) {
    return values
        .apply(literals)
        .map(
            bound ->
                new MasterReply.Planned(
                    planned.plan(), bound, planned.analysis(), planned.presentation()));
  }
}
