package dev.weft.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterators;
import dev.weft.bench.workload.Workload;
import dev.weft.bench.workload.WorkloadTable;
import dev.weft.block.ErrorCode;
import dev.weft.block.SqlText;
import dev.weft.block.WeftException;
import dev.weft.block.codec.NativeWriter;
import dev.weft.ckbridge.EngineErrors;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Iterator;

/** Loads a workload through a node's HTTP port, with one INSERT of Native blocks for each table. */
public final class WeftLoader {
  private final URI url;
  private final HttpClient client;

  private WeftLoader(URI url, HttpClient client) {
    this.url = url;
    this.client = client;
  }

  /**
   * Creates the workload's database and fills it. If that database exists, nothing is changed.
   *
   * @param url such as {@code http://127.0.0.1:8123}, with any parameters that the port takes
   */
  public static void load(Workload workload, URI url, PrintStream progress) {
    if (url.getHost() == null || !String.valueOf(url.getScheme()).matches("https?")) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS, "The URL must be an HTTP port's, such as http://127.0.0.1:8123");
    }
    try (HttpClient client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(10))
            .build()) {
      new WeftLoader(url, client).load(workload, progress);
    }
  }

  private void load(Workload workload, PrintStream progress) {
    String database = SqlText.identifier(workload.name());
    try {
      send("CREATE DATABASE " + database, BodyPublishers.noBody());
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
      send(
          table.createStatement(name)
              + " SETTINGS distribution = "
              + SqlText.string(table.distribution()),
          BodyPublishers.noBody());
      send(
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

  private void send(String sql, BodyPublisher data) {
    String parameters = url.getRawQuery() == null ? "" : url.getRawQuery() + "&";
    String path = url.getRawPath().isEmpty() ? "/" : url.getRawPath();
    URI target = url.resolve(path + "?" + parameters + "query=" + URLEncoder.encode(sql, UTF_8));
    try {
      HttpResponse<String> response =
          client.send(
              HttpRequest.newBuilder(target).POST(data).build(),
              HttpResponse.BodyHandlers.ofString());
      if (response.statusCode() != 200) {
        throw EngineErrors.parse("HTTP " + response.statusCode() + ": " + response.body());
      }
    } catch (IOException failure) {
      throw new WeftException(
          ErrorCode.NETWORK_ERROR,
          "No answer from %s port %s; is a Weft node listening there?"
              .formatted(url.getHost(), url.getPort()),
          failure);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw EngineErrors.cancelled();
    }
  }
}
