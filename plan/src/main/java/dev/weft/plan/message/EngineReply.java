package dev.weft.plan.message;

import dev.weft.block.type.Value;
import java.util.List;

/** What a node answers to an {@link EngineRequest}. */
public sealed interface EngineReply extends Reply {
  record Rows(List<List<Value>> rows) implements EngineReply {}

  record Exported(long rows, List<QueryReply.TaskReport> tasks) implements EngineReply {}
}
