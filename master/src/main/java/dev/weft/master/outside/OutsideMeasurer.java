package dev.weft.master.outside;

import dev.weft.catalog.ClusterView;
import dev.weft.catalog.OutsideTable;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.master.statistics.Measurements;
import dev.weft.master.statistics.Measurer;
import dev.weft.plan.message.Measurand;
import dev.weft.plan.message.StorageReply;
import dev.weft.plan.message.StorageRequest;
import dev.weft.plan.outside.SourceRead;
import dev.weft.shuffle.Messenger;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Has a node count an outside table's rows. Its columns are not measured. */
public record OutsideMeasurer(Messenger messenger, ClusterView cluster) implements Measurer {
  private static final Duration TIMEOUT = Duration.ofMinutes(2);
  private static final Duration LIFE = Duration.ofMinutes(30);

  @Override
  public Measurements measure(Table table, List<Measurand> columns) {
    var request =
        new StorageRequest.MeasureOutside(
            new SourceRead(
                OutsideTable.source(table),
                table.shownName(),
                table.fields(),
                List.of(),
                List.of()));
    long rows =
        messenger
            .send(cluster.liveNodes().getFirst(), request)
            .orTimeout(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
            .join()
            .rows();
    return new Measurements(List.of(new StorageReply.Measured(rows, 0, List.of())), 1);
  }

  @Override
  public List<TableColumn> measurable(Table table) {
    return List.of();
  }

  @Override
  public Optional<Duration> life() {
    return Optional.of(LIFE);
  }
}
