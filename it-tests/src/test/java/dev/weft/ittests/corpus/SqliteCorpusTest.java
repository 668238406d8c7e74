package dev.weft.ittests.corpus;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.io.Resources;
import dev.weft.bench.oracle.Answer;
import dev.weft.bench.oracle.DuckDbOracle;
import dev.weft.bench.run.WeftClient;
import dev.weft.ittests.Errors;
import dev.weft.ittests.SharedCluster;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.corpus.Tally.Outcome;
import java.io.IOException;
import java.net.JarURLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Runs SQLite's corpus of queries. An answer is right if it is the corpus's, or else DuckDB's on
 * the same data. The rest go to {@code target/corpus}. System properties:
 *
 * <ul>
 *   <li>{@code corpus.seed}: chooses the sample, and the tables' distributions
 *   <li>{@code corpus.files}: a pattern that the names of the files to run must contain
 *   <li>{@code corpus.limit}: the most queries of one file
 * </ul>
 */
@Timeout(value = 60, unit = TimeUnit.MINUTES)
class SqliteCorpusTest {
  /** Its other folders test statements rather than queries: DELETE, views, triggers. */
  private static final List<String> FOLDERS =
      List.of(
          "random/aggregates",
          "random/expr",
          "random/groupby",
          "random/select",
          "index/between",
          "index/commute",
          "index/in",
          "index/orderby",
          "index/orderby_nosort",
          "index/random");

  private static final int SAMPLE = 20_000;
  private static final int SAMPLE_OF_FILE = 1_000;
  private static final int CLIENTS = 3;
  private static final long SEED = Long.getLong("corpus.seed", 1);

  private final Tally tally = new Tally();

  @Tag("full")
  @Tag("corpus-select")
  @Test
  void selectFilesAreAnsweredRightly() throws Exception {
    List<Script> scripts = new ArrayList<>();
    for (int number = 5; number >= 1; number--) {
      scripts.add(Script.read("test/select" + number + ".test"));
    }
    check(scripts, "select");
  }

  @Tag("full")
  @Tag("corpus-sample")
  @Test
  void sampleIsAnsweredRightly() throws Exception {
    Random random = new Random(SEED);
    List<Script> scripts = new ArrayList<>();
    for (String folder : FOLDERS) {
      List<String> files = filesIn("test/" + folder + "/");
      for (int wanted = SAMPLE / FOLDERS.size(); wanted > 0; ) {
        Script script =
            Script.read(files.remove(random.nextInt(files.size())))
                .sample(Math.min(wanted, SAMPLE_OF_FILE), random);
        scripts.add(script);
        wanted -= script.questions().size();
      }
    }
    check(scripts, "sample");
  }

  private static List<String> filesIn(String folder) throws IOException {
    JarURLConnection jar =
        (JarURLConnection) Resources.getResource("test/select1.test").openConnection();
    jar.setUseCaches(false);
    try (JarFile file = jar.getJarFile()) {
      return file.stream()
          .map(JarEntry::getName)
          .filter(name -> name.startsWith(folder) && name.endsWith(".test"))
          .sorted()
          .collect(Collectors.toCollection(ArrayList::new));
    }
  }

  private void check(List<Script> scripts, String name) throws Exception {
    Pattern wanted = Pattern.compile(System.getProperty("corpus.files", ""));
    int limit = Integer.getInteger("corpus.limit", Integer.MAX_VALUE);
    List<Callable<Void>> tasks = new ArrayList<>();
    for (Script script : scripts) {
      int node = tasks.size() % CLIENTS;
      if (wanted.matcher(script.name()).find()) {
        tasks.add(() -> run(script.sample(limit, new Random(SEED)), node));
      }
    }
    Path report = Files.createDirectories(Path.of("target", "corpus")).resolve(name + ".txt");
    try (ExecutorService clients = Executors.newFixedThreadPool(CLIENTS)) {
      for (Future<Void> task : clients.invokeAll(tasks)) {
        task.get();
      }
    } finally {
      Files.writeString(report, tally.report());
    }
    String summary = tally.summary() + "See " + report;
    assertThat(tally.count(Outcome.WRONG)).as(summary).isZero();
    assertThat(tally.count(Outcome.FAILED)).as(summary).isLessThanOrEqualTo(tally.total() / 100);
  }

  private Void run(Script script, int node) throws SQLException {
    TestCluster cluster = SharedCluster.get();
    String database = "corpus_" + script.name().replaceAll("\\W", "_");
    SetUp setUp = new SetUp(script.statements(), new Random(SEED + script.name().hashCode()));
    Stopwatch watch = Stopwatch.createStarted();
    cluster.execute("CREATE DATABASE " + database);
    try (Connection weft = cluster.connect(node);
        Statement statement = weft.createStatement();
        DuckDbOracle duck = DuckDbOracle.inMemory()) {
      statement.execute("USE " + database);
      statement.execute(WeftClient.PRECISE_DIVISION);
      for (String sql : setUp.weft) {
        statement.execute(sql);
      }
      statement.execute("SET max_execution_time = 60000");
      duck.execute("SET threads = 1");
      duck.execute(String.join(";", setUp.duck));
      Duration ready = watch.elapsed();
      script.questions().forEach(question -> ask(weft, duck, script.name(), question));
      tally.addTimes(script, ready, watch.elapsed().minus(ready));
    }
    cluster.execute("DROP DATABASE " + database);
    return null;
  }

  private void ask(Connection weft, DuckDbOracle duck, String file, Question question) {
    Answer answer;
    try {
      answer = Answer.of(weft, question.sql());
    } catch (SQLException error) {
      tally.add(
          Outcome.FAILED, Errors.kind(error), question.sql(), file + ": " + error.getMessage());
      return;
    }
    if (question.isAnsweredBy(answer)) {
      tally.addAsCorpus();
      return;
    }
    String detail =
        "%s: the corpus has %s, Weft %s"
            .formatted(
                file,
                question.expected().stream().limit(8).toList(),
                answer.rows().stream().limit(4).toList());
    try {
      duck.expect(question.forDuckDb())
          .mismatchToOwnScale(answer)
          .ifPresentOrElse(
              mismatch ->
                  tally.add(
                      Outcome.WRONG,
                      "DuckDB differs too",
                      question.sql(),
                      detail + "; " + mismatch),
              () ->
                  tally.add(
                      Outcome.AS_DUCKDB, question.kindOfDifference(), question.sql(), detail));
    } catch (SQLException refusal) {
      tally.add(Outcome.WRONG, "DuckDB refuses: " + Errors.kind(refusal), question.sql(), detail);
    }
  }
}
