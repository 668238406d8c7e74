package dev.weft.initiator.session;

import dev.weft.block.Field;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.physical.ExplainLine;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The answer to EXPLAIN ANALYZE: the plan's lines, each with what its tasks reported. */
final class ExplainAnalyze {
  private ExplainAnalyze() {}

  static Result.Rows of(
      List<ExplainLine> lines, List<QueryReply.TaskReport> reports, long rows, long nanos) {
    Map<Integer, List<QueryReply.TaskReport>> byStage =
        reports.stream().collect(Collectors.groupingBy(report -> report.task().stage()));
    String total =
        String.format(
            Locale.ROOT,
            "Total: %,d rows, %s, %,d bytes shuffled",
            rows,
            time(nanos),
            sum(reports, QueryReply.TaskReport::bytesSent));
    return new ListedRows(
        List.of(new Field("explain", Types.STRING)),
        Stream.concat(
                lines.stream()
                    .map(
                        line ->
                            line.text()
                                + actual(line, byStage.getOrDefault(line.stage(), List.of()))),
                Stream.of(total))
            .map(text -> List.of(Value.of(text)))
            .toList());
  }

  private static String actual(ExplainLine line, List<QueryReply.TaskReport> tasks) {
    if (line.operator() == ExplainLine.DETAIL) {
      return "";
    }
    if (line.operator() == ExplainLine.STAGE) {
      return String.format(
          Locale.ROOT,
          "  [%d %s, %,d rows sent, %,d bytes shuffled]",
          tasks.size(),
          tasks.size() == 1 ? "task" : "tasks",
          sum(tasks, QueryReply.TaskReport::rowsSent),
          sum(tasks, QueryReply.TaskReport::bytesSent));
    }
    List<QueryReply.OperatorReport> parts =
        tasks.stream().map(task -> task.operators().get(line.operator())).toList();
    long memory = sum(parts, QueryReply.OperatorReport::peakBytes);
    return String.format(
        Locale.ROOT,
        "  [%,d rows, at most %,d in a task, %s%s%s]",
        sum(parts, QueryReply.OperatorReport::rows),
        parts.stream().mapToLong(QueryReply.OperatorReport::rows).max().orElse(0),
        time(sum(parts, QueryReply.OperatorReport::nanos)),
        size(memory, ""),
        size(sum(parts, QueryReply.OperatorReport::spilledBytes), " spilled"));
  }

  private static String size(long bytes, String suffix) {
    return bytes == 0
        ? ""
        : String.format(Locale.ROOT, ", %,d KiB%s", Math.ceilDiv(bytes, 1024), suffix);
  }

  private static String time(long nanos) {
    return String.format(Locale.ROOT, "%,.1f ms", nanos / 1e6);
  }

  private static <T> long sum(List<T> reports, ToLongFunction<T> figure) {
    return reports.stream().mapToLong(figure).sum();
  }
}
