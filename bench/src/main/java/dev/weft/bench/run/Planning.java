package dev.weft.bench.run;

import dev.weft.bench.cluster.LocalCluster;
import dev.weft.bench.workload.Query;
import dev.weft.bench.workload.Workload;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import dev.weft.shuffle.Transport;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Times a cluster's master over the wire, as a node asks it for plans. */
final class Planning implements AutoCloseable {
  private static final int WARM_ROUNDS = 5;
  private static final int IN_FLIGHT = 64;
  private static final int STATEMENTS = 20_000;
  private static final Duration RATE_TIME = Duration.ofSeconds(5);

  private static final Pattern DATE = Pattern.compile("(?<=date ')\\d{4}-\\d\\d-\\d\\d");

  private final Workload workload;
  private final SessionState session;
  private final Transport transport;
  private final NodeAddress master;

  Planning(Testbed testbed) throws IOException, SQLException {
    testbed.start(TimedSystem.WEFT);
    workload = testbed.workload();
    session =
        new SessionState(
            Login.DEFAULT,
            workload.name(),
            Settings.DEFAULTS.with(Settings.SQL_DIALECT.name(), "mysql"));
    master = testbed.cluster().master();
    transport =
        Transport.listen(
            new NodeAddress("benchmark", LocalCluster.HOST, 0), testbed.cluster().trust());
  }

  /** The milliseconds for each query, as a text that the master has not seen. */
  List<Double> newStatements() {
    List<Double> millis = new ArrayList<>();
    for (int round = 0; round <= WARM_ROUNDS; round++) {
      millis.clear();
      for (Query query : workload.queries()) {
        long start = System.nanoTime();
        ask("/* " + round + " */ " + query.sql()).join();
        millis.add((System.nanoTime() - start) / 1e6);
      }
    }
    return millis;
  }

  /**
   * The plans a second for the queries that have dates, each time shifted by another number of
   * days.
   */
  double datedPerSecond() {
    Random random = new Random(1);
    List<String> dated =
        workload.queries().stream().map(Query::sql).filter(DATE.asPredicate()).toList();
    return perSecond(
        index -> {
          int days = random.nextInt(-300, 60);
          return DATE.matcher(dated.get(index % dated.size()))
              .replaceAll(date -> LocalDate.parse(date.group()).plusDays(days).toString());
        });
  }

  double lookupsPerSecond() {
    return perSecond(Lookups::sql);
  }

  private double perSecond(IntFunction<String> statement) {
    List<String> statements = IntStream.range(0, STATEMENTS).mapToObj(statement).toList();
    rate(statements);
    return rate(statements);
  }

  private double rate(List<String> statements) {
    Deque<CompletableFuture<?>> replies = new ArrayDeque<>();
    long start = System.nanoTime();
    int sent = 0;
    while (System.nanoTime() - start < RATE_TIME.toNanos()) {
      replies.add(ask(statements.get(sent++ % statements.size())));
      if (replies.size() == IN_FLIGHT) {
        replies.remove().join();
      }
    }
    replies.forEach(CompletableFuture::join);
    return sent / ((System.nanoTime() - start) / 1e9);
  }

  private CompletableFuture<?> ask(String sql) {
    return transport.send(master, new MasterRequest.Plan(sql, session, 0));
  }

  @Override
  public void close() {
    transport.close();
  }
}
