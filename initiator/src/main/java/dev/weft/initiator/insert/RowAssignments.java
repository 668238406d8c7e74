package dev.weft.initiator.insert;

import dev.weft.block.Block;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.util.function.BinaryOperator;

/** The assignments of ON DUPLICATE KEY UPDATE. */
final class RowAssignments {
  private RowAssignments() {}

  /** See {@link DuplicateRules#update}. */
  static BinaryOperator<Block> of(InsertContext context, String update) {
    return (_, _) -> {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED, "ON DUPLICATE KEY UPDATE is not supported");
    };
  }
}
