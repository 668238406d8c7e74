package dev.weft.initiator.watch;

import dev.weft.block.error.Excerpt;
import dev.weft.block.text.ValueFormatter;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.plan.message.QueryProfile;
import dev.weft.plan.message.QueryReply;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.message.ReadCounts;
import dev.weft.plan.message.TaskId;
import dev.weft.plan.physical.Caption;
import dev.weft.plan.physical.ExplainLine;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.PlanParameter;
import dev.weft.plan.physical.SqlTemplate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts a plan's captions together with what its tasks have reported. */
final class StageProfiles {
  private static final int LONGEST_SQL = 4_000;
  private static final Pattern LITERAL = Pattern.compile("\\{literal \\d+}");

  private final QueryRequest.Run run;
  private final Catalog catalog;
  private final boolean secret;
  private final Map<TaskId, QueryReply.TaskReport> reports = new HashMap<>();
  private final Map<String, String> literals = new HashMap<>();

  private StageProfiles(QueryRequest.Run run, Catalog catalog, boolean secret) {
    this.run = run;
    this.catalog = catalog;
    this.secret = secret;
    List<PlanParameter> parameters = run.plan().parameters();
    for (int index = 0; index < parameters.size(); index++) {
      if (parameters.get(index).source() == PlanParameter.Source.LITERAL) {
        literals.put(Caption.literal(parameters.get(index).literal()), value(index));
      }
    }
  }

  /**
   * @param reports of which a task's last one counts
   * @param secret whether to leave out all that could hold the statement's literals
   */
  static List<QueryProfile.Stage> of(
      QueryRequest.Run run, List<QueryReply.TaskReport> reports, Catalog catalog, boolean secret) {
    StageProfiles profiles = new StageProfiles(run, catalog, secret);
    reports.forEach(report -> profiles.reports.put(report.task(), report));
    return run.plan().captions().stream()
        .collect(Collectors.groupingBy(Caption::stage, TreeMap::new, Collectors.toList()))
        .values()
        .stream()
        .map(profiles::stage)
        .toList();
  }

  /**
   * @param engineBytes the memory for which ClickHouse has failed the query, or -1
   */
  static QueryProfile.Totals totals(
      List<QueryProfile.Stage> stages,
      @Nullable ReadCounts engineRead,
      long writtenRows,
      long engineBytes) {
    if (stages.isEmpty()) {
      return new QueryProfile.Totals(
          engineRead == null ? -1 : engineRead.rows(),
          engineRead == null ? -1 : engineRead.bytes(),
          -1,
          writtenRows,
          -1,
          -1,
          engineBytes,
          0,
          0);
    }
    List<QueryProfile.Task> tasks =
        stages.stream().flatMap(stage -> stage.tasks().stream()).toList();
    return new QueryProfile.Totals(
        tasks.stream().mapToLong(QueryProfile.Task::rowsScanned).sum(),
        tasks.stream().mapToLong(QueryProfile.Task::bytesScanned).sum(),
        stages.getFirst().sum(QueryProfile.Task::rowsSent),
        writtenRows,
        tasks.stream().mapToLong(QueryProfile.Task::bytesSent).sum(),
        stages.stream()
            .mapToLong(stage -> stage.sumOfOperators(QueryProfile.Operator::spilledBytes))
            .sum(),
        stages.stream()
                .mapToLong(stage -> stage.sumOfOperators(QueryProfile.Operator::peakBytes))
                .sum()
            + Math.max(0, engineBytes),
        tasks.size(),
        (int) tasks.stream().filter(task -> task.endNanos() >= 0).count());
  }

  /** The stage's own caption comes first. */
  private QueryProfile.Stage stage(List<Caption> captions) {
    Caption own = captions.getFirst();
    List<PlanNode> nodes = run.stage(own.stage()).operators().toList();
    List<QueryReply.TaskReport> known = new ArrayList<>();
    List<QueryProfile.Task> tasks = new ArrayList<>();
    for (QueryRequest.Task task : run.tasks().get(own.stage())) {
      QueryReply.TaskReport report =
          reports.get(new TaskId(run.query(), own.stage(), tasks.size(), run.attempt()));
      if (report == null) {
        tasks.add(new QueryProfile.Task(task.node().name(), 0, 0, 0, 0, 0, 0, -1, -1));
      } else {
        known.add(report);
        tasks.add(
            new QueryProfile.Task(
                task.node().name(),
                report.read().rows(),
                report.read().bytes(),
                report.rowsFetched(),
                report.rowsReceived(),
                report.rowsSent(),
                report.bytesSent(),
                report.firstRowNanos(),
                report.endNanos()));
      }
    }
    return new QueryProfile.Stage(
        own.stage(),
        text(own),
        nodes.stream().flatMap(StageProfiles::input).distinct().toList(),
        nodes.stream().flatMap(this::tables).distinct().toList(),
        own.shuffle(),
        captions.stream()
            .skip(1)
            .map(caption -> operator(caption, nodes.get(caption.operator()), known))
            .toList(),
        tasks);
  }

  private Stream<String> tables(PlanNode node) {
    return SqlTemplate.of(node).stream()
        .flatMap(sql -> sql.tables().stream())
        .flatMap(table -> table.catalogId().stream().boxed())
        .flatMap(id -> catalog.table(id).stream())
        .map(table -> SqlText.qualified(table.database(), table.name()));
  }

  private static Stream<Integer> input(PlanNode node) {
    return switch (node) {
      case PlanNode.Receive receive -> Stream.of(receive.stage());
      case PlanNode.Reread reread -> Stream.of(reread.stage());
      default -> Stream.empty();
    };
  }

  private QueryProfile.Operator operator(
      Caption caption, PlanNode node, List<QueryReply.TaskReport> tasks) {
    List<QueryReply.OperatorReport> parts =
        tasks.stream().map(task -> task.operators().get(caption.operator())).toList();
    String sql =
        SqlTemplate.of(node)
            .filter(_ -> !secret)
            .map(
                template ->
                    template.shown(
                        id -> catalog.table(id).map(Table::name).orElse("a dropped table"),
                        this::parameter))
            .orElse("");
    return new QueryProfile.Operator(
        caption.depth(),
        text(caption),
        Excerpt.of(sql, LONGEST_SQL),
        caption.rows(),
        parts.stream().mapToLong(QueryReply.OperatorReport::rows).sum(),
        parts.stream().mapToLong(QueryReply.OperatorReport::nanos).sum(),
        parts.stream().mapToLong(QueryReply.OperatorReport::peakBytes).sum(),
        parts.stream().mapToLong(QueryReply.OperatorReport::spilledBytes).sum());
  }

  private String text(Caption caption) {
    if (secret) {
      return caption.operator() == ExplainLine.STAGE
          ? ""
          : caption.text().replaceFirst("(?s) .*", "");
    }
    return LITERAL
        .matcher(caption.text())
        .replaceAll(
            found -> Matcher.quoteReplacement(literals.getOrDefault(found.group(), found.group())));
  }

  private String parameter(int index) {
    return SqlText.literal(run.plan().parameters().get(index).type(), run.parameters().get(index));
  }

  private String value(int index) {
    return Excerpt.of(
        ValueFormatter.text(run.plan().parameters().get(index).type(), run.parameters().get(index)),
        80);
  }
}
