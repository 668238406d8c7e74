package dev.weft.catalog.commit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import java.util.HexFormat;
import java.util.List;

/**
 * One bucket of one table in the object store.
 *
 * @param node for a broadcast table, the node whose copy it is; otherwise empty
 */
public record StoredBucket(long tableId, int bucket, String node) {
  public static StoredBucket of(Table table, int bucket, String holder) {
    return new StoredBucket(
        table.id(), bucket, table.distribution() instanceof Distribution.Broadcast ? holder : "");
  }

  static StoredBucket parse(String name) {
    List<String> parts = Splitter.on('_').limit(3).splitToList(name);
    return new StoredBucket(
        Long.parseLong(parts.get(0)),
        Integer.parseInt(parts.get(1)),
        new String(HexFormat.of().parseHex(parts.get(2)), UTF_8));
  }

  /** The same bucket under an earlier or later id of the table. */
  public StoredBucket in(long otherTableId) {
    return new StoredBucket(otherTableId, bucket, node);
  }

  /** The bucket's name in ZooKeeper and in the object store. It is part of the stored format. */
  public String name() {
    return tableId + "_" + bucket + "_" + HexFormat.of().formatHex(node.getBytes(UTF_8));
  }
}
