package dev.weft.storage.move;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.io.MoreFiles;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.BucketTables;
import dev.weft.ckbridge.Engine;
import dev.weft.plan.message.MoveReply;
import dev.weft.plan.message.MoveRequest;
import dev.weft.storage.parts.Part;
import dev.weft.storage.snapshot.Timeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Lets other nodes download parts from this one's disk. Hard links protect the files from merges
 * meanwhile.
 */
final class PartExports {
  private static final int CHUNK_BYTES = 4 << 20;

  /** How long an export is kept after its last read. */
  private static final Duration KEPT = Duration.ofMinutes(1);

  private final Engine engine;
  private final Timeline timeline;
  private final Path folder;
  private final Cache<String, Path> offers =
      CacheBuilder.newBuilder()
          .expireAfterAccess(KEPT)
          .<String, Path>removalListener(
              over -> PartDownloads.remove(requireNonNull(over.getValue())))
          .build();

  PartExports(Engine engine, Timeline timeline, Path folder) {
    this.engine = engine;
    this.timeline = timeline;
    this.folder = folder;
    PartDownloads.remove(folder);
  }

  /** Exports a bucket's current parts. The table must be held. */
  MoveReply.Offered offer(long tableId, int bucket) {
    String id = UUID.randomUUID().toString();
    Path root = folder.resolve(id);
    offers.put(id, root);
    return new MoveReply.Offered(
        id,
        timeline.betweenInserts(
            List.of(tableId),
            () ->
                Part.readAll(
                    engine,
                    BucketTables.qualifiedName(tableId, bucket),
                    part -> link(part, root.resolve(part.name())))));
  }

  private static MoveReply.OfferedPart link(Part part, Path links) throws IOException {
    Map<String, Long> sizes = new HashMap<>();
    for (String file : part.files()) {
      Path link = links.resolve(file);
      MoreFiles.createParentDirectories(link);
      Files.deleteIfExists(link);
      sizes.put(file, Files.size(Files.createLink(link, part.folder().resolve(file))));
    }
    return new MoveReply.OfferedPart(part.name(), part.digest(), sizes);
  }

  MoveReply.Chunk read(MoveRequest.Read request) {
    Path root = offers.getIfPresent(request.offer());
    if (root == null) {
      throw new WeftException(ErrorCode.ABORTED, "The export of the bucket's parts has expired");
    }
    try {
      return new MoveReply.Chunk(
          MoreFiles.asByteSource(root.resolve(request.part()).resolve(request.file()))
              .slice(request.offset(), CHUNK_BYTES)
              .read());
    } catch (IOException failure) {
      throw Part.failed(failure);
    }
  }

  void sweep() {
    offers.cleanUp();
  }
}
