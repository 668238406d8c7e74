package dev.weft.storage.disk;

import com.google.common.base.Splitter;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.BucketTables;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import java.util.List;
import java.util.UUID;

/**
 * Ties a data folder to one cluster. It is the comment of the buckets' database: {@code FORMAT
 * CLUSTER FOLDER}.
 */
record FolderIdentity(String format, String clusterId, String folderId) {
  /** Covers the names of the bucket tables, the bucket function and the ledgers. */
  private static final String FORMAT = "2";

  /** The format without ledgers. The first start on such a folder writes them. */
  private static final String FIRST_FORMAT = "1";

  /** Refuses a format that is newer than this release. */
  static FolderIdentity read(Engine engine) {
    String query =
        "SELECT comment FROM system.databases WHERE name = "
            + SqlText.string(BucketTables.DATABASE);
    List<String> words =
        Splitter.on(' ')
            .splitToList(
                engine.rows(EngineCall.internal(), query).getFirst().getFirst().toString());
    if (!List.of(FIRST_FORMAT, FORMAT).contains(words.getFirst())) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The node's data is stored in format %s, and this release of Weft reads format %s; run the newer release"
              .formatted(words.getFirst(), FORMAT));
    }
    return new FolderIdentity(words.get(0), words.get(1), words.get(2));
  }

  /** Writes a new folder's identity, and refuses a folder of another cluster. */
  static FolderIdentity claim(Engine engine, String clusterId) {
    engine.execute(
        EngineCall.internal(),
        "CREATE DATABASE IF NOT EXISTS %s ENGINE = Atomic COMMENT %s"
            .formatted(BucketTables.DATABASE, text(clusterId, UUID.randomUUID().toString())));
    FolderIdentity stamp = read(engine);
    if (!stamp.clusterId.equals(clusterId)) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The node's data folder belongs to another cluster, or the catalog was lost");
    }
    if (!stamp.format.equals(FORMAT)) {
      engine.execute(
          EngineCall.internal(),
          "ALTER DATABASE %s MODIFY COMMENT %s"
              .formatted(BucketTables.DATABASE, text(clusterId, stamp.folderId)));
    }
    return stamp;
  }

  private static String text(String clusterId, String folderId) {
    return SqlText.string(String.join(" ", FORMAT, clusterId, folderId));
  }
}
