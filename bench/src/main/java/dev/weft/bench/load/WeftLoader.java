package dev.weft.bench.load;

import com.google.common.collect.Iterators;
import dev.weft.bench.client.HttpSql;
import dev.weft.bench.client.ProgressBar;
import dev.weft.bench.workload.Workload;
import dev.weft.bench.workload.WorkloadTable;
import dev.weft.block.ErrorCode;
import dev.weft.block.SqlText;
import dev.weft.block.WeftException;
import dev.weft.block.codec.NativeWriter;
import java.io.PrintStream;
import java.net.URI;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.Iterator;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;

/** Loads a workload through a node's HTTP port, with one INSERT of Native blocks for each table. */
public final class WeftLoader {
  private WeftLoader() {}

  /**
   * Creates the workload's database and fills it. If that database exists, nothing is changed.
   *
   * @param url such as {@code http://127.0.0.1:8123}, with any parameters that the port takes
   */
  public static void load(Workload workload, URI url, PrintStream progress) {
    try (HttpSql node = new HttpSql(url)) {
      load(workload, node, progress);
    }
  }

  private static void load(Workload workload, HttpSql node, PrintStream progress) {
    String database = SqlText.identifier(workload.name());
    try {
      node.send("CREATE DATABASE " + database);
    } catch (WeftException failure) {
      if (failure.code() != ErrorCode.DATABASE_ALREADY_EXISTS) {
        throw failure;
      }
      throw new WeftException(
          failure.code(),
          "Database %1$s exists already; to load it anew, first run DROP DATABASE %1$s"
              .formatted(workload.name()),
          failure);
    }
    ProgressBar bar = new ProgressBar(progress);
    long estimatedRows = workload.tables().stream().mapToLong(WorkloadTable::estimatedRows).sum();
    AtomicLong rows = new AtomicLong();
    for (WorkloadTable table : workload.tables()) {
      String name = database + "." + SqlText.identifier(table.name());
      node.send(
          table.createStatement(name)
              + " SETTINGS distribution = "
              + SqlText.string(table.distribution()));
      long before = rows.get();
      IntConsumer counter = count -> bar.show(rows.addAndGet(count), estimatedRows, table.name());
      node.send(
          "INSERT INTO " + name + " FORMAT Native",
          BodyPublishers.ofByteArrays(() -> encoded(table, counter)));
      bar.clear();
      progress.printf(Locale.ROOT, "  %-24s%,14d rows%n", table.name(), rows.get() - before);
    }
  }

  private static Iterator<byte[]> encoded(WorkloadTable table, IntConsumer counter) {
    return Iterators.transform(
        table.blocks().iterator(),
        block -> {
          counter.accept(block.rows());
          return NativeWriter.toBytes(table.fields(), block);
        });
  }
}
