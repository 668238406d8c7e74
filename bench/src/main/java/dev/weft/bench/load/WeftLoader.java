package dev.weft.bench.load;

import com.google.common.collect.Iterators;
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
    ProgressBar bar =
        new ProgressBar(
            progress, workload.tables().stream().mapToLong(WorkloadTable::estimatedRows).sum());
    for (WorkloadTable table : workload.tables()) {
      String name = database + "." + SqlText.identifier(table.name());
      node.send(
          table.createStatement(name)
              + " SETTINGS distribution = "
              + SqlText.string(table.distribution()));
      node.send(
          "INSERT INTO " + name + " FORMAT Native",
          BodyPublishers.ofByteArrays(() -> encoded(table, bar)));
      bar.finishTable(table.name());
    }
  }

  private static Iterator<byte[]> encoded(WorkloadTable table, ProgressBar bar) {
    return Iterators.transform(
        table.blocks().iterator(),
        block -> {
          bar.advance(table.name(), block.rows());
          return NativeWriter.toBytes(table.fields(), block);
        });
  }
}
