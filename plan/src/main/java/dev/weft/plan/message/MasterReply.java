package dev.weft.plan.message;

import dev.weft.plan.physical.PhysicalPlan;
import java.util.List;

/** What a master answers. */
public sealed interface MasterReply extends Reply {
  record Planned(PhysicalPlan plan) implements MasterReply {}

  /**
   * The table of an INSERT.
   *
   * @param columns the exact names of the columns that it gives values for
   * @param oneSender whether its copies stay equal only if all get the rows in the same order
   */
  record InsertTarget(long catalogVersion, long tableId, List<String> columns, boolean oneSender)
      implements MasterReply {}
}
