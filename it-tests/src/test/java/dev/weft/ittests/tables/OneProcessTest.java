package dev.weft.ittests.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Gives a test class a {@link OneProcessCluster} of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OneProcessTest {
  OneProcessCluster weft;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    weft = new OneProcessCluster(folder);
    weft.startNode("node");
  }

  @AfterAll
  void stop() {
    weft.close();
  }

  /** The statement fails with this in its message, shows no inner name, and changes nothing. */
  void refuses(String sql, String message) {
    long version = weft.cluster.latestCatalog().version();
    assertThatThrownBy(() -> weft.define(sql), sql)
        .hasMessageContaining(message)
        .hasMessageNotContaining("weft_");
    assertThat(weft.cluster.latestCatalog().version()).isEqualTo(version);
  }
}
