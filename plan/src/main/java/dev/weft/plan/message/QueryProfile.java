package dev.weft.plan.message;

import dev.weft.plan.physical.Caption;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A client's statement, and what has become of it so far. A count is -1 where it is not known. The
 * history stores it as JSON, so its components may be added to, but not renamed.
 *
 * @param node the one that its client is connected to
 * @param onClickHouse whether ClickHouse's own engine ran it
 * @param fallback why the stages did not, though the switch was on; or empty
 * @param group its resource group, or empty
 * @param settings those of Weft's own that differ from their defaults
 * @param percent how much of its work is done, which only changes of tables and backups tell
 * @param errorCode as ClickHouse numbers it, or 0
 * @param stages none if it had no plan, or if they were not asked for
 */
public record QueryProfile(
    String id,
    String node,
    String user,
    String database,
    String sql,
    boolean onClickHouse,
    String fallback,
    String group,
    Map<String, String> settings,
    State state,
    int percent,
    long startMillis,
    long nanos,
    Totals totals,
    int errorCode,
    String error,
    List<Stage> stages) {
  public enum State {
    QUEUED,
    RUNNING,
    FINISHED,
    FAILED,
    CANCELLED,
    /** It was passed to an attached server, which alone knows how it ended. */
    RELAYED
  }

  /**
   * @param scannedRows those that ClickHouse read from tables, before any filter
   * @param peakBytes the sum of the operators' peaks, which need not have been at one time
   */
  public record Totals(
      long scannedRows,
      long scannedBytes,
      long resultRows,
      long writtenRows,
      long shuffledBytes,
      long spilledBytes,
      long peakBytes,
      int tasks,
      int endedTasks) {}

  /**
   * @param inputs the stages whose rows it reads
   * @param tables those that it scans, as SQL names them
   */
  public record Stage(
      int id,
      String text,
      List<Integer> inputs,
      List<String> tables,
      Caption.@Nullable Shuffle shuffle,
      List<Operator> operators,
      List<Task> tasks) {
    public long sum(ToLongFunction<Task> figure) {
      return tasks.stream().mapToLong(figure).sum();
    }

    public long sumOfOperators(ToLongFunction<Operator> figure) {
      return operators.stream().mapToLong(figure).sum();
    }
  }

  /**
   * One operator, over all the tasks of its stage.
   *
   * @param sql what it gives ClickHouse, or empty
   */
  public record Operator(
      int depth,
      String text,
      String sql,
      long estimatedRows,
      long rows,
      long nanos,
      long peakBytes,
      long spilledBytes) {}

  /** The figures are those of {@link QueryReply.TaskReport}. */
  public record Task(
      String node,
      long rowsScanned,
      long bytesScanned,
      long rowsFetched,
      long rowsReceived,
      long rowsSent,
      long bytesSent,
      long firstRowNanos,
      long endNanos) {}

  public QueryProfile withoutStages() {
    return new QueryProfile(
        id,
        node,
        user,
        database,
        sql,
        onClickHouse,
        fallback,
        group,
        settings,
        state,
        percent,
        startMillis,
        nanos,
        totals,
        errorCode,
        error,
        List.of());
  }

  public boolean hasEnded() {
    return state != State.QUEUED && state != State.RUNNING;
  }
}
