package dev.weft.deploy.local;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.deploy.config.ConfigFile;
import dev.weft.deploy.server.FolderLock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The folder of a local cluster, held by this process. It remembers how many nodes and masters
 * there are.
 */
public final class ClusterFolder implements AutoCloseable {
  private static final int FORMAT = 1;
  private static final int DEFAULT_NODES = 3;
  private static final int MOST_NODES = 32;

  private final Path path;
  private final FolderLock lock;
  private final int nodes;
  private final int masters;

  private ClusterFolder(Path path, FolderLock lock, int nodes, int masters) {
    this.path = path;
    this.lock = lock;
    this.nodes = nodes;
    this.masters = masters;
  }

  public static ClusterFolder open(
      Path path, @Nullable Integer wantedNodes, @Nullable Integer wantedMasters)
      throws IOException {
    if (wantedNodes != null && (wantedNodes < 1 || wantedNodes > MOST_NODES)) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS, "--nodes takes a number from 1 to " + MOST_NODES);
    }
    checkMasters(wantedMasters);
    FolderLock lock = new FolderLock(path);
    try {
      return new ClusterFolder(
          path.toAbsolutePath(),
          lock,
          count(path, "nodes", wantedNodes, DEFAULT_NODES),
          count(path, "masters", wantedMasters, 1));
    } catch (IOException | RuntimeException failure) {
      lock.close();
      throw failure;
    }
  }

  private static void checkMasters(@Nullable Integer wanted) {
    if (wanted != null && !List.of(1, 3, 5).contains(wanted)) {
      throw new WeftException(ErrorCode.BAD_ARGUMENTS, "--masters takes 1, 3 or 5");
    }
  }

  private static int count(Path path, String key, @Nullable Integer wanted, int otherwise)
      throws IOException {
    if (!Files.exists(description(path))) {
      return wanted == null ? otherwise : wanted;
    }
    ConfigFile file = new ConfigFile(description(path), List.of("format", "nodes", "masters"));
    if (!file.required("format").equals(Integer.toString(FORMAT))) {
      throw file.invalid("it was written by another version of Weft");
    }
    int stored = file.number(key, 1, MOST_NODES, otherwise);
    if (wanted != null && wanted != stored) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The data in %s is laid out for --%s %d; use that, or another --dir"
              .formatted(path, key, stored));
    }
    return stored;
  }

  private static Path description(Path path) {
    return path.resolve("cluster.yaml");
  }

  public int nodes() {
    return nodes;
  }

  public int masters() {
    return masters;
  }

  public Path path() {
    return path;
  }

  /** Fixes the numbers of nodes and masters, before any of them stores anything. */
  public void describe() throws IOException {
    if (!Files.exists(description(path))) {
      Files.writeString(
          description(path),
          "format: %d\nnodes: %d\nmasters: %d\n".formatted(FORMAT, nodes, masters));
    }
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
