package dev.weft.ittests.insert;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.weft.bench.load.WeftLoader;
import dev.weft.bench.workload.Workload;
import dev.weft.bench.workload.WorkloadTable;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@Tag("full")
@Tag("tpc")
@ExtendWith(SharedCluster.class)
class WorkloadLoadingTest {
  @Test
  void loadsATableWhoseGenerationOutlastsAnIdleConnection(TestCluster cluster) throws Exception {
    WorkloadTable nation = Workload.tpch(0.01).table("nation");
    WorkloadTable slow =
        new WorkloadTable(
            nation.name(),
            nation.fields(),
            nation.primaryKey(),
            nation.hashKey(),
            nation.estimatedRows(),
            () -> {
              Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(32));
              return nation.blocks().iterator();
            });

    WeftLoader.load(
        new Workload("slowly_made", 0.01, List.of(slow), List.of()),
        cluster.processes().httpUrl(0),
        new PrintStream(OutputStream.nullOutputStream()));

    assertThat(cluster.rows("SELECT count(*) FROM slowly_made.nation")).containsExactly("25");
  }
}
