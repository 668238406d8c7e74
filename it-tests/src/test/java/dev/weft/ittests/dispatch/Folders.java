package dev.weft.ittests.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ittests.protocol.Clients;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Does to a stopped process's data folder what an operator, or a failing disk, might. */
record Folders(Fleet fleet) {
  /** Gives a copy, with the hard links that the folder has. */
  Path copy(String name) throws Exception {
    Path copy = Files.createTempDirectory(fleet.folder(), "copy");
    run("cp", "-a", fleet.folder().resolve(name) + "/.", copy.toString());
    return copy;
  }

  void putBack(String name, Path copy) throws Exception {
    replace(fleet.folder().resolve(name), copy);
  }

  /** Deletes or halves some file or folder of the tables of {@link Traffic}, and gives it. */
  Path damage(String node, Random random) throws IOException {
    List<String> names = List.of("facts", "fixed", "copies");
    List<Path> paths = new ArrayList<>();
    try (ZooKeeperCluster view = fleet.view()) {
      Table table = view.catalog().table("chaos", names.get(random.nextInt(names.size())));
      String bucket =
          BucketTables.name(table.id(), view.catalog().bucketsOn(node, table).getLast());
      Path data = engine(node).resolve("data/weft_buckets/" + bucket).toRealPath();
      switch (random.nextInt(4)) {
        case 0 ->
            paths.addAll(
                List.of(
                    data,
                    engine(node).resolve("metadata/weft_buckets/" + bucket + ".sql").toRealPath(),
                    ledgerOf(node, bucket)));
        case 1 -> paths.addAll(MoreFiles.listFiles(data));
        default -> {
          try (Stream<Path> files = Files.walk(data)) {
            files.filter(Files::isRegularFile).sorted().forEach(paths::add);
          }
        }
      }
    }

    Path path = paths.get(random.nextInt(paths.size()));
    if (Files.isRegularFile(path) && random.nextBoolean()) {
      halve(path);
    } else {
      delete(path);
    }
    return path;
  }

  /** Puts one file or folder back from a copy. */
  void mend(String node, Path path, Path copy) throws Exception {
    if (Files.exists(path.getParent())) {
      replace(path, copy.resolve(fleet.folder().resolve(node).toRealPath().relativize(path)));
    }
  }

  private static void replace(Path path, Path copy) throws Exception {
    if (Files.exists(path)) {
      delete(path);
    }
    run("cp", "-a", copy.toString(), path.toString());
  }

  /** The file with ClickHouse's definition of one of a table's buckets on a node. */
  Path definition(String node, String table) throws IOException {
    return engine(node).resolve("metadata/weft_buckets/" + bucket(node, table) + ".sql");
  }

  /** The folder of that bucket's parts. */
  Path data(String node, String table) throws IOException {
    return engine(node).resolve("data/weft_buckets/" + bucket(node, table)).toRealPath();
  }

  /** The first of those. */
  Path part(String node, String table) throws IOException {
    return MoreFiles.listFiles(data(node, table)).stream()
        .filter(path -> path.getFileName().toString().startsWith("all_"))
        .min(Comparator.naturalOrder())
        .orElseThrow();
  }

  Path ledger(String node, String table) throws IOException {
    return ledgerOf(node, bucket(node, table));
  }

  private Path ledgerOf(String node, String bucket) throws IOException {
    return MoreFiles.listFiles(fleet.folder().resolve(node).resolve("ledgers"))
        .getFirst()
        .resolve(bucket.replaceFirst("_.*", ".json"));
  }

  static void halve(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    Files.write(file, Arrays.copyOf(bytes, bytes.length / 2));
  }

  static void delete(Path path) throws IOException {
    MoreFiles.deleteRecursively(path, RecursiveDeleteOption.ALLOW_INSECURE);
  }

  private Path engine(String node) {
    return fleet.folder().resolve(node).resolve("engine");
  }

  private String bucket(String node, String name) throws IOException {
    try (ZooKeeperCluster view = fleet.view()) {
      Table table = view.catalog().table("default", name);
      return BucketTables.name(table.id(), view.catalog().bucketsOn(node, table).getFirst());
    }
  }

  private static void run(String... command) throws Exception {
    assertThat(Clients.run(new byte[0], List.of(command))).isEqualTo(new Clients.Outcome(0, ""));
  }
}
