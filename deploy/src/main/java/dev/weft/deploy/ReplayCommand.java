package dev.weft.deploy;

import dev.weft.bench.client.HttpSql;
import dev.weft.bench.cluster.LocalCluster;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Server;
import dev.weft.deploy.config.Account;
import dev.weft.deploy.replay.Outcome;
import dev.weft.deploy.replay.QueryShapes;
import dev.weft.deploy.replay.Replay;
import dev.weft.deploy.replay.ReplayPage;
import dev.weft.deploy.replay.ReplayReport;
import dev.weft.master.attached.Attachment;
import dev.weft.plan.trust.Login;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "replay",
    description =
        "Run a ClickHouse cluster's costliest SELECTs on both engines, and report what Weft would do for it.",
    footer =
        "%nThe user's password is read from "
            + Account.PASSWORD_VARIABLE
            + ". It runs no write. The exit status is 1 if some query gave other rows, or failed only on Weft.")
final class ReplayCommand implements Callable<Integer> {
  @Mixin private AttachOptions target = new AttachOptions();

  @Option(
      names = "--file",
      paramLabel = "FILE",
      description =
          "Take the queries from this SQL script, and not from the servers' system.query_log.")
  private @Nullable Path file;

  @Option(
      names = "--database",
      paramLabel = "NAME",
      description =
          "The current one for queries that were logged without any. By default the user's.")
  private String database = "";

  @Option(
      names = "--days",
      paramLabel = "N",
      description = "How much of the log to read. By default 1.")
  private int days = 1;

  @Option(names = "--top", paramLabel = "N", description = "How many shapes to run. By default 30.")
  private int top = 30;

  @Option(
      names = "--seconds",
      paramLabel = "S",
      description = "The time for all runs. By default 600.")
  private double seconds = 600;

  @Option(
      names = "--query-seconds",
      paramLabel = "S",
      description = "The time for one run. By default 60.")
  private double querySeconds = 60;

  @Option(
      names = "--load",
      paramLabel = "PERCENT",
      description =
          "The share of the time in which a query runs. They run one at a time. By default 50.")
  private int load = 50;

  @Option(
      names = "--html",
      paramLabel = "FILE",
      description = "Where the page goes. By default weft-replay.html.")
  private Path page = Path.of("weft-replay.html");

  @Option(
      names = "--node",
      paramLabel = "URL",
      description =
          "The HTTP port of a Weft node that is attached already. By default it starts its own on this machine.")
  private @Nullable String node;

  @Override
  public Integer call() throws IOException {
    if (days < 1 || top < 1 || !(seconds > 0) || !(querySeconds > 0) || load < 1 || load > 100) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "--days, --top, --seconds and --query-seconds take a number above 0, and --load one from 1 to 100");
    }
    if (Files.isDirectory(page) || !Files.isDirectory(page.toAbsolutePath().resolveSibling("."))) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "--html takes a file in a folder that exists, and " + page + " is none");
    }
    Attachment attachment = target.attachment();
    List<Server> servers = target.locate();
    QueryShapes shapes = new QueryShapes(database);
    if (file == null) {
      shapes.addLogs(servers, attachment.access(), days, System.out::println);
    } else {
      shapes.addScript(file);
    }
    if (shapes.all().isEmpty()) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          file == null
              ? "The servers have logged no SELECT of a table in that time; give more --days, or a --file"
              : file + " has no SELECT of a table");
    }
    if (node != null) {
      return replay(Account.url(node), attachment, shapes);
    }
    System.out.println("Starting Weft beside the cluster");
    try (Workspace workspace = new Workspace(null);
        LocalCluster weft =
            LocalCluster.attach(
                workspace.folder(),
                (int) servers.stream().map(Server::shard).distinct().count(),
                target.arguments())) {
      return replay(weft.httpUrl(0), attachment, shapes);
    }
  }

  private int replay(URI url, Attachment attachment, QueryShapes shapes) throws IOException {
    Login login = attachment.access().account();
    List<Outcome> outcomes = new ArrayList<>();
    try (HttpSql client = new HttpSql(url, login.user(), login.password())) {
      Replay replay =
          new Replay(client, new Replay.Budget(duration(seconds), duration(querySeconds), load));
      System.out.println(ReplayReport.HEADING);
      for (QueryShapes.Shape shape : shapes.all().stream().limit(top).toList()) {
        outcomes.add(replay.run(shape));
        System.out.println(ReplayReport.lines(outcomes.size(), outcomes.getLast()));
      }
    }
    ReplayReport report = new ReplayReport(attachment.cluster(), shapes.all().size(), outcomes);
    System.out.println();
    report.summary().forEach(System.out::println);
    report.advice().forEach(line -> System.out.println(ReplayReport.printable(line)));
    Files.writeString(page, ReplayPage.of(report));
    System.out.println("The page is " + page);
    return outcomes.stream().anyMatch(outcome -> outcome.verdict().isFault())
        ? ExitCode.SOFTWARE
        : ExitCode.OK;
  }

  private static Duration duration(double seconds) {
    return Duration.ofMillis((long) Math.ceil(Math.min(seconds, Integer.MAX_VALUE) * 1000));
  }
}
