package dev.weft.deploy.shell;

import com.google.common.base.Stopwatch;
import com.google.common.io.CountingInputStream;
import dev.weft.bench.client.HttpSql;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.deploy.output.Console;
import dev.weft.sql.Dialect;
import dev.weft.sql.text.Scripts;
import java.io.IOException;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A session on one node, whose results go to standard output. */
public final class NodeSession {
  private static final Pattern WRITTEN = Pattern.compile("\"written_rows\":\"([1-9]\\d*)\"");

  private final HttpSql node;
  private final String format;
  private final List<String> setUp =
      new ArrayList<>(List.of("SET use_mpp_engine = 1, sql_dialect = 'standard'"));
  private @Nullable String id;
  private volatile String queryId = "";

  public NodeSession(HttpSql node, String format, @Nullable String database) {
    this.node = node;
    this.format = format;
    if (database != null) {
      setUp.add("USE " + SqlText.identifier(database));
    }
    id = open();
  }

  /**
   * Runs statements in turn, and stops at the first that fails.
   *
   * @param summaries gets a line about each
   */
  public void run(String script, Consumer<String> summaries) throws IOException {
    for (String sql : Scripts.split(script, Dialect.CLICKHOUSE)) {
      if (!sql.isBlank()) {
        Stopwatch time = Stopwatch.createStarted();
        HttpHeaders answer = runOne(sql);
        answer
            .firstValue("X-Weft-Scanned-Percent")
            .filter(share -> !share.equals("100"))
            .ifPresent(
                share ->
                    Console.error("The answer may be partial: " + share + "% of a table was read"));
        Matcher written = WRITTEN.matcher(answer.firstValue("X-ClickHouse-Summary").orElse(""));
        summaries.accept(
            (written.find() ? "Rows written: " + written.group(1) + ", in " : "Done in ") + time);
      }
    }
  }

  /** From any thread. */
  void cancel() {
    try {
      node.text(
          node.request("", Map.of("use_mpp_engine", "1"))
              .POST(
                  BodyPublishers.ofString(
                      "KILL QUERY WHERE query_id = " + SqlText.string(queryId))));
    } catch (WeftException failure) {
      Console.error(failure);
    }
  }

  private String open() {
    String fresh = UUID.randomUUID().toString();
    for (String sql : setUp) {
      node.text(node.request("", inSession(fresh)).POST(BodyPublishers.ofString(sql)));
    }
    return fresh;
  }

  private static Map<String, String> inSession(String id) {
    return new HashMap<>(Map.of("session_id", id, "session_timeout", "3600"));
  }

  private HttpHeaders runOne(String sql) throws IOException {
    if (id == null) {
      id = open();
    }
    String ownId = UUID.randomUUID().toString();
    queryId = ownId;
    Map<String, String> parameters = inSession(id);
    parameters.putAll(Map.of("session_check", "1", "query_id", ownId, "default_format", format));
    Optional<FileInsert> insert = FileInsert.in(sql);
    try {
      return insert.isPresent()
          ? load(insert.get(), parameters)
          : print(
              node.request("", parameters).POST(BodyPublishers.ofString(sql)),
              () -> Progress.ofQuery(node, ownId));
    } catch (WeftException failure) {
      if (failure.code() != ErrorCode.SESSION_NOT_FOUND) {
        throw failure;
      }
      id = null;
      throw new WeftException(
          failure.code(),
          "The session has ended, so the statement did not run. The next one starts without your SET and USE",
          failure);
    }
  }

  private HttpHeaders load(FileInsert insert, Map<String, String> parameters) throws IOException {
    if (Files.isDirectory(insert.file())) {
      throw new WeftException(ErrorCode.BAD_ARGUMENTS, insert.file() + " is a folder");
    }
    long size = Files.size(insert.file());
    parameters.put("query", insert.sql());
    try (CountingInputStream data = new CountingInputStream(Files.newInputStream(insert.file()))) {
      return print(
          node.request("", parameters)
              .header("Content-Encoding", insert.coding())
              .POST(BodyPublishers.ofInputStream(() -> data)),
          () ->
              new Progress.Step(
                  data.getCount(),
                  size,
                  String.format(Locale.ROOT, "%,d KiB sent", data.getCount() >> 10)));
    }
  }

  private HttpHeaders print(HttpRequest.Builder request, Callable<Progress.Step> steps) {
    try (Progress progress = new Progress(steps)) {
      return node.stream(
          request,
          bytes -> {
            progress.close();
            System.out.writeBytes(bytes);
            if (System.out.checkError()) {
              throw new WeftException(
                  ErrorCode.NETWORK_ERROR, "The result cannot be written to standard output");
            }
          });
    }
  }
}
