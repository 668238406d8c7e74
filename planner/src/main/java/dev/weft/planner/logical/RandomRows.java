package dev.weft.planner.logical;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;

/** Guards the rewrites that copy a relation, and need both copies to have the same rows. */
public final class RandomRows {
  private RandomRows() {}

  /** Refuses a construct whose input has random values, which each copy would draw anew. */
  public static void refuseIn(Relation relation, String construct) {
    if (hasAny(relation)) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          construct + " over random values is not supported under use_mpp_engine = 1");
    }
  }

  private static boolean hasAny(Relation relation) {
    return (relation instanceof Relation.EngineSelect select && select.partition() == null)
        || (relation instanceof Relation.Generator generator
            && generator.source().startsWith("generateRandom("))
        || relation.inputs().stream().anyMatch(RandomRows::hasAny);
  }
}
