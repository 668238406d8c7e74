package dev.weft.planner.desugar;

import dev.weft.planner.resolved.From;
import org.apache.calcite.sql.SqlJoin;

/** An ANY, SEMI, ANTI or ASOF JOIN. To Calcite it is an ordinary one. */
public final class MatchingJoin extends SqlJoin {
  private final From.Strictness strictness;

  MatchingJoin(SqlJoin join, From.Strictness strictness) {
    super(
        join.getParserPosition(),
        join.getLeft(),
        join.isNaturalNode(),
        join.getJoinTypeNode(),
        join.getRight(),
        join.getConditionTypeNode(),
        join.getCondition());
    this.strictness = strictness;
  }

  public From.Strictness strictness() {
    return strictness;
  }
}
