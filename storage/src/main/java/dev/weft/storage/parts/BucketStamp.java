package dev.weft.storage.parts;

import com.google.common.base.Splitter;
import dev.weft.block.type.SqlText;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The comment of a bucket's table or of a copy of it. An ALTER sets it together with its change, so
 * each of a table's amendments is applied exactly once. It is a stored format.
 *
 * @param revision how many amendments it has taken
 * @param replaced for a mutation's copy, the partitions that it is to replace
 */
public record BucketStamp(long tableId, int revision, List<String> replaced) {
  private static final Pattern TEXT = Pattern.compile("weft (\\d{1,18}) (\\d{1,9})(.*)");

  /** Any other comment, and the stamp of an earlier id, stand for revision 0. */
  public static BucketStamp parse(long tableId, String comment) {
    Matcher stamp = TEXT.matcher(comment);
    return stamp.matches() && Long.parseLong(stamp.group(1)) == tableId
        ? new BucketStamp(
            tableId,
            Integer.parseInt(stamp.group(2)),
            Splitter.on(' ').omitEmptyStrings().splitToList(stamp.group(3)))
        : new BucketStamp(tableId, 0, List.of());
  }

  public static BucketStamp of(EngineTable table, long tableId) {
    return parse(tableId, table.comment());
  }

  /** Applies the amendments that a table lacks, and tells whether there were any. */
  public static boolean amend(EngineTable table, long tableId, List<String> amendments) {
    if (amendments.isEmpty()) {
      return false;
    }
    BucketStamp found = of(table, tableId);
    for (int index = found.revision; index < amendments.size(); index++) {
      table.alter(
          new BucketStamp(tableId, index + 1, found.replaced).command()
              + ", "
              + amendments.get(index));
    }
    return found.revision < amendments.size();
  }

  /** The command of ALTER TABLE that sets it. */
  public String command() {
    return "MODIFY COMMENT "
        + SqlText.string("weft %d %d %s".formatted(tableId, revision, String.join(" ", replaced)));
  }
}
