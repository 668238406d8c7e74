package dev.weft.ittests;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ObjectArrays;
import dev.weft.bench.cluster.LocalCluster;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** A cluster of real processes, and the clients that tests reach it with. */
public record TestCluster(LocalCluster processes) implements AutoCloseable {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** Two threads a node, so that operators share their work on any machine. */
  public static TestCluster start(Path folder, int nodes, String heap, String... options) {
    return new TestCluster(
        LocalCluster.start(
            folder,
            nodes,
            ObjectArrays.concat(
                new String[] {"--node-heap", heap, "--threads", "2"}, options, String.class)));
  }

  /** Through Connector/J. */
  public Connection connect(int node) throws SQLException {
    return DriverManager.getConnection(processes.jdbcUrl(node));
  }

  /** Runs statements in one session of node 0. */
  public void execute(String... statements) throws SQLException {
    try (Connection connection = connect(0);
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  /** A query's rows from node 0, each as its values' text joined by tabs, NULL as {@code NULL}. */
  public List<String> rows(String sql) throws SQLException {
    try (Connection connection = connect(0)) {
      return rows(connection, sql);
    }
  }

  public static List<String> rows(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      return rows(result);
    }
  }

  public static List<String> rows(ResultSet result) throws SQLException {
    List<String> rows = new ArrayList<>();
    while (result.next()) {
      StringJoiner row = new StringJoiner("\t");
      for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
        row.add(Objects.requireNonNullElse(result.getString(column), "NULL"));
      }
      rows.add(row.toString());
    }
    return rows;
  }

  /** Posts a statement for the stages, in the dialect {@code standard}. */
  public HttpResponse<String> http(int node, String sql) {
    return http(node, Mode.STANDARD.parameters(), sql);
  }

  public HttpResponse<String> http(int node, Map<String, String> parameters, String body) {
    String query =
        parameters.entrySet().stream()
            .map(entry -> entry.getKey() + "=" + URLEncoder.encode(entry.getValue(), UTF_8))
            .collect(Collectors.joining("&"));
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(processes.httpUrl(node) + "/?" + query))
            .POST(HttpRequest.BodyPublishers.ofString(body))
            .build();
    return HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
  }

  @Override
  public void close() {
    processes.close();
  }
}
