package dev.weft.storage.change;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Value;
import dev.weft.plan.message.IngestReply;
import dev.weft.plan.message.TableChange;
import dev.weft.storage.parts.EngineTable;
import java.util.List;
import java.util.stream.Collectors;

/** The copies that one kind of change alters. One thread uses it at a time. */
sealed interface Drafts permits MutatedDrafts, RewrittenDrafts {
  /** Copies what the change touches of the snapshot. */
  IngestReply.Copied copy();

  void alter(int bucket);

  /** Adds later inserts' rows of a bucket. The caller drops their table. */
  void add(int bucket, EngineTable later);

  /** Makes the copies ready for the commit. */
  void finish();

  void drop();

  /** Fails the statement if a check has a complaint, given how many rows met each. */
  static void judge(List<TableChange.RowCheck> checks, List<Value> counts) {
    for (int index = 0; index < checks.size(); index++) {
      if (Value.whole(counts.get(index)) > 0 && !checks.get(index).complaint().isEmpty()) {
        throw new WeftException(
            ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, checks.get(index).complaint());
      }
    }
  }

  /** A select list that counts the rows that meet each check, each after a comma. */
  static String counting(List<TableChange.RowCheck> checks) {
    return checks.stream()
        .map(check -> ", countIf(" + check.condition() + ")")
        .collect(Collectors.joining());
  }
}
