package dev.weft.plan.message;

import dev.weft.plan.physical.PhysicalPlan;

/** What a master answers. */
public sealed interface MasterReply extends Reply {
  record Planned(PhysicalPlan plan) implements MasterReply {}
}
