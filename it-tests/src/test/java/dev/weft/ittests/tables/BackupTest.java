package dev.weft.ittests.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Backups in a folder. */
@ExtendWith(SharedCluster.class)
class BackupTest {
  private static TestCluster cluster;

  @BeforeAll
  static void backUp(TestCluster shared) throws SQLException {
    cluster = shared;
    Library.create(cluster, "library");
    cluster.execute(
        "BACKUP DATABASE library TO File('nightly/library')",
        "BACKUP DATABASE library TO File('damaged')",
        "DROP DATABASE library");
  }

  @Test
  void restoresWhole() throws SQLException {
    cluster.execute("RESTORE DATABASE library AS restored FROM File('nightly/library')");
    Library.check(cluster, "restored");
    assertThatThrownBy(
            () ->
                cluster.execute(
                    "RESTORE DATABASE library AS restored FROM File('nightly/library')"))
        .hasMessageContaining("is not empty");
  }

  @Test
  void aMissingBucketLeavesNoDatabase() throws Exception {
    try (Stream<Path> files = Files.walk(cluster.processes().folder().resolve("backups/damaged"))) {
      MoreFiles.deleteRecursively(
          files
              .filter(file -> file.getFileName().toString().matches("t\\d+_4"))
              .findFirst()
              .orElseThrow());
    }
    assertThatThrownBy(
            () -> cluster.execute("RESTORE DATABASE library AS partly FROM File('damaged')"))
        .hasMessageContaining("not found");
    assertThat(cluster.rows("SHOW DATABASES")).doesNotContain("partly");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          BACKUP DATABASE default TO File('nightly/library') | already
          BACKUP DATABASE default TO File('../outside') | within backup_dir
          BACKUP DATABASE default TO File('/tmp/outside') | within backup_dir
          BACKUP DATABASE default TO Disk('a', 'b') | File('name') or S3
          RESTORE DATABASE library FROM File('nightly') | no whole backup
          RESTORE DATABASE other FROM File('nightly/library') | of the database library
          """)
  void refuses(String sql, String reason) {
    assertThatThrownBy(() -> cluster.execute(sql)).hasMessageContaining(reason);
  }
}
