package dev.weft.ittests.servers;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;

/** OpenSearch on loopback, for Elasticsearch's API. */
public final class SearchServer implements AutoCloseable {
  private static final String VERSION = "3.3.2";

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final int port = Daemon.freePort();
  private final Daemon daemon;

  public SearchServer(Path folder) throws Exception {
    String name = "opensearch-" + VERSION;
    Path zip =
        Installed.fromMavenCentral(
                name, "org.opensearch.distribution.integ-test-zip:opensearch:" + VERSION + ":zip")
            .resolve(name + ".zip");
    Daemon.run(List.of("unzip", "-q", zip.toString(), "-d", folder.toString()));
    daemon =
        new Daemon(
            folder.resolve("log"),
            Daemon.unprivileged(
                folder,
                "env",
                "OPENSEARCH_JAVA_HOME=" + System.getProperty("java.home"),
                "OPENSEARCH_JAVA_OPTS=-Xms512m -Xmx512m -XX:TieredStopAtLevel=1",
                folder.resolve(name + "/bin/opensearch").toString(),
                "-Ediscovery.type=single-node",
                "-Enetwork.host=127.0.0.1",
                "-Ehttp.port=" + port,
                "-Etransport.port=" + Daemon.freePort(),
                "-Ecluster.routing.allocation.disk.threshold_enabled=false"),
            () ->
                exchange("GET", "_cluster/health?wait_for_status=yellow", "").statusCode() == 200);
  }

  public String url() {
    return "http://127.0.0.1:" + port;
  }

  public JsonNode send(String method, String path, String body) throws Exception {
    HttpResponse<String> response = exchange(method, path, body);
    assertThat(response.statusCode()).as(response.body()).isBetween(200, 201);
    return new JsonMapper().readTree(response.body());
  }

  private HttpResponse<String> exchange(String method, String path, String body)
      throws IOException, InterruptedException {
    return http.send(
        HttpRequest.newBuilder(URI.create(url() + "/" + path))
            .header("Content-Type", "application/json")
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  @Override
  public void close() {
    daemon.close();
  }
}
