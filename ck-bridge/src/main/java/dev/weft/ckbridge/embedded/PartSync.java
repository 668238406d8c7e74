package dev.weft.ckbridge.embedded;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Makes parts durable that ClickHouse wrote without syncing them. */
public final class PartSync {
  /**
   * A part has a dozen files or more. Syncing their whole file system costs about as much as so
   * many parts do, unless others have written much to it.
   */
  private static final int MOST_ONE_BY_ONE = 16;

  private PartSync() {}

  /**
   * @param parts their folders, on one file system. One that is gone has been merged into a part
   *     that ClickHouse has synced
   */
  public static void sync(List<Path> parts) {
    if (parts.size() > MOST_ONE_BY_ONE) {
      if (!Libc.syncFileSystem(requireNonNull(parts.getFirst().getParent()))) {
        throw new UncheckedIOException(
            new IOException("The disk could not sync " + parts.getFirst().getParent()));
      }
      return;
    }
    for (Path part : parts) {
      try (Stream<Path> files = Files.walk(part)) {
        for (Path file : Stream.concat(files, Stream.of(part.getParent())).toList()) {
          try (FileChannel channel = FileChannel.open(file)) {
            channel.force(true);
          }
        }
      } catch (IOException failure) {
        if (Files.exists(part)) {
          throw new UncheckedIOException(failure);
        }
      }
    }
  }
}
