package dev.weft.deploy.local;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.deploy.config.ConfigFile;
import dev.weft.deploy.server.FolderLock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The folder of a local cluster, held by this process. It remembers how many nodes there are. */
public final class ClusterFolder implements AutoCloseable {
  private static final int FORMAT = 1;
  private static final int DEFAULT_NODES = 3;
  private static final int MOST_NODES = 32;

  private final Path path;
  private final FolderLock lock;
  private final int nodes;

  private ClusterFolder(Path path, FolderLock lock, int nodes) {
    this.path = path;
    this.lock = lock;
    this.nodes = nodes;
  }

  public static ClusterFolder open(Path path, @Nullable Integer wantedNodes) throws IOException {
    if (wantedNodes != null && (wantedNodes < 1 || wantedNodes > MOST_NODES)) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS, "--nodes takes a number from 1 to " + MOST_NODES);
    }
    FolderLock lock = new FolderLock(path);
    try {
      return new ClusterFolder(path.toAbsolutePath(), lock, nodes(path, wantedNodes));
    } catch (IOException | RuntimeException failure) {
      lock.close();
      throw failure;
    }
  }

  private static int nodes(Path path, @Nullable Integer wanted) throws IOException {
    if (!Files.exists(description(path))) {
      return wanted == null ? DEFAULT_NODES : wanted;
    }
    ConfigFile file = new ConfigFile(description(path), List.of("format", "nodes"));
    if (!file.required("format").equals(Integer.toString(FORMAT))) {
      throw file.invalid("it was written by another version of Weft");
    }
    int stored = file.number("nodes", 1, MOST_NODES, DEFAULT_NODES);
    if (wanted != null && wanted != stored) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The data in %s is laid out for --nodes %d; use that, or another --dir"
              .formatted(path, stored));
    }
    return stored;
  }

  private static Path description(Path path) {
    return path.resolve("cluster.yaml");
  }

  public int nodes() {
    return nodes;
  }

  public Path path() {
    return path;
  }

  /** Fixes the number of nodes, before any of them stores anything. */
  public void describe() throws IOException {
    if (!Files.exists(description(path))) {
      Files.writeString(description(path), "format: %d\nnodes: %d\n".formatted(FORMAT, nodes));
    }
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
