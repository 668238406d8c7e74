package dev.weft.ittests.derived;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.TestCluster;
import dev.weft.ittests.sql.Manual;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual's page that goes from raw events to an export. */
@Tag("full")
@Tag("views")
class PipelineTest {
  @Test
  void itsSqlRuns(@TempDir Path folder) throws Exception {
    Path files = folder.resolve("files");
    try (TestCluster cluster =
        TestCluster.start(folder.resolve("weft"), 2, "512m", "--set", "files_dir=" + files)) {
      assertThat(Manual.run(cluster, "pipeline", Manual.statements("docs/pipeline.md")))
          .containsExactly("Harbour\t1\t15.00", "Station\t1\t40.00", "0", "55.00");
      assertThat(files.resolve("report.parquet")).isNotEmptyFile();
    }
  }
}
