package dev.weft.bench.load;

import com.google.common.collect.Streams;
import dev.weft.bench.client.HttpSql;
import dev.weft.bench.client.ProgressBar;
import dev.weft.bench.workload.DeclaredTable;
import dev.weft.bench.workload.Workload;
import dev.weft.bench.workload.WorkloadTable;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import java.io.PrintStream;
import java.net.URI;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/** Loads a workload through a node's HTTP port, with one INSERT of Native blocks for each table. */
public final class WeftLoader {
  private WeftLoader() {}

  /**
   * Creates the workload's database and fills it. If that database exists, nothing is changed.
   *
   * @param url such as {@code http://127.0.0.1:8123}, with any parameters that the port takes
   */
  @SuppressWarnings("StreamToIterable") // If the body is sent again, that must fail instead of
  // sending fewer rows.
  public static void load(Workload workload, URI url, PrintStream progress) {
    createDatabase(workload.name(), url);
    ProgressBar bar = new ProgressBar(progress);
    long estimatedRows = workload.tables().stream().mapToLong(WorkloadTable::estimatedRows).sum();
    AtomicLong rows = new AtomicLong();
    for (WorkloadTable table : workload.tables()) {
      String name = SqlText.qualified(workload.name(), table.name());
      long before = rows.get();
      // This may first generate a file, which takes longer than a node keeps an idle connection.
      Stream<byte[]> blocks =
          encoded(table, count -> bar.show(rows.addAndGet(count), estimatedRows, table.name()));
      try (HttpSql node = new HttpSql(url)) {
        node.send(createStatement(table, name));
        node.send(
            "INSERT INTO " + name + " FORMAT Native",
            BodyPublishers.ofByteArrays(blocks::iterator));
      }
      bar.clear();
      progress.printf(Locale.ROOT, "  %-24s%,14d rows%n", table.name(), rows.get() - before);
    }
    for (DeclaredTable table : workload.declared()) {
      String name = SqlText.qualified(workload.name(), table.name());
      try (HttpSql node = new HttpSql(url)) {
        node.send("CREATE TABLE " + name + " " + table.definition());
        node.send("INSERT INTO " + name + " " + table.rows());
        node.send("OPTIMIZE TABLE " + name + " FINAL");
      }
    }
  }

  public static String createStatement(WorkloadTable table, String name) {
    return table.createStatement(name)
        + " SETTINGS distribution = "
        + SqlText.string(table.distribution());
  }

  private static void createDatabase(String name, URI url) {
    try (HttpSql node = new HttpSql(url)) {
      // On an attached cluster, only these take it to every server.
      node.text(
          node.request("", Map.of("use_mpp_engine", "1", "sql_dialect", "standard"))
              .POST(BodyPublishers.ofString("CREATE DATABASE " + SqlText.identifier(name))));
    } catch (WeftException failure) {
      if (failure.code() != ErrorCode.DATABASE_ALREADY_EXISTS) {
        throw failure;
      }
      throw new WeftException(
          failure.code(),
          "Database %1$s exists already; to load it anew, first run DROP DATABASE %1$s"
              .formatted(name),
          failure);
    }
  }

  private static Stream<byte[]> encoded(WorkloadTable table, IntConsumer counter) {
    return Streams.stream(table.blocks().iterator())
        .map(
            block -> {
              counter.accept(block.rows());
              return NativeWriter.toBytes(table.fields(), block);
            });
  }
}
