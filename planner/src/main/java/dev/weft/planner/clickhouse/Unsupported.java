package dev.weft.planner.clickhouse;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;

/** The errors that send a query to ClickHouse's own engine. */
final class Unsupported {
  private Unsupported() {}

  static WeftException construct(String what) {
    return new WeftException(ErrorCode.NOT_IMPLEMENTED, what + " does not run on the stages");
  }

  static void refuseIf(boolean present, String what) {
    if (present) {
      throw construct(what);
    }
  }
}
