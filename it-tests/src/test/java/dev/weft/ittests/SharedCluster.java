package dev.weft.ittests;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives every test class the same cluster of three nodes, as a {@link TestCluster} parameter or
 * from {@link #get}. A class keeps to a database of its own, and one that harms a process starts
 * its own cluster.
 */
public final class SharedCluster implements ParameterResolver {
  private static TestCluster shared;

  public static synchronized TestCluster get() {
    if (shared == null) {
      try {
        Path folder = Files.createTempDirectory("weft-test-");
        TestCluster cluster = TestCluster.start(folder, 3, "768m");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> remove(cluster, folder)));
        shared = cluster;
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }
    return shared;
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == TestCluster.class;
  }

  @Override
  public TestCluster resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return get();
  }

  private static void remove(TestCluster cluster, Path folder) {
    cluster.close();
    keepLogs(folder, "cluster-logs");
    delete(folder);
  }

  /** In a folder of {@code target}. */
  public static void keepLogs(Path folder, String name) {
    try (var logs = Files.newDirectoryStream(folder, "*.log")) {
      Path kept = Files.createDirectories(Path.of("target", name));
      for (Path log : logs) {
        Files.write(kept.resolve(log.getFileName()), Files.readAllBytes(log));
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  static void delete(Path folder) {
    try {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
