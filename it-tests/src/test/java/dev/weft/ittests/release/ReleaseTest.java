package dev.weft.ittests.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import dev.weft.bench.cluster.LocalCluster;
import dev.weft.ittests.protocol.Clients;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Comes to the last commit as a newcomer would: by a clone, and by the tarball that it builds. */
@Tag("full")
@Tag("release")
@Timeout(value = 20, unit = TimeUnit.MINUTES)
class ReleaseTest {
  @TempDir Path folder;

  @Test
  void aCloneAndItsTarballRunTheDemo() throws Exception {
    Path clone = folder.resolve("clone");
    run("git", "clone", "--quiet", Path.of("..").toRealPath().toUri().toString(), clone.toString());
    assertThat(run(clone + "/weft", "demo", "--exit", freePorts()))
        .contains("Supplier#", "/console");

    Path unpacked = Files.createDirectory(folder.resolve("with a blank"));
    run(
        "tar",
        "-xf",
        run(clone + "/weft", "package", "--dir", folder.toString()).strip(),
        "--strip-components=1",
        "-C",
        unpacked.toString());
    MoreFiles.deleteRecursively(clone);

    Path tools = Files.createDirectory(folder.resolve("tools"));
    for (String tool : List.of("dirname", "readlink")) {
      Files.createSymbolicLink(tools.resolve(tool), Path.of("/usr/bin", tool));
    }
    List<String> weft = List.of("env", "-i", "PATH=" + tools, unpacked + "/bin/weft");
    assertThat(outcome(weft, "demo", "--exit", freePorts()))
        .satisfies(
            demo -> assertThat(demo.output()).contains("Supplier#"),
            demo -> assertThat(demo.status()).isZero());
    assertThat(outcome(weft, "bench", "tpch").output()).contains("in a checkout");
    assertThat(unpacked.resolve("licences/java.txt"))
        .content()
        .contains("calcite-core", "netty-buffer")
        .doesNotContain("duckdb");
    assertThat(unpacked.resolve("licences/console.txt")).content().contains("codemirror");
  }

  private static String freePorts() {
    return "--port-offset=" + LocalCluster.freePortOffset(3);
  }

  private static String run(String... command) throws Exception {
    Clients.Outcome outcome = outcome(List.of(), command);
    assertThat(outcome.status()).as(outcome.output()).isZero();
    return outcome.output();
  }

  private static Clients.Outcome outcome(List<String> head, String... rest) throws Exception {
    return Clients.run(new byte[0], Stream.concat(head.stream(), Stream.of(rest)).toList());
  }
}
