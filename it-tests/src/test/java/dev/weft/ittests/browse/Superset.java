package dev.weft.ittests.browse;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Splitter;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.servers.Installed;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** A real Superset on loopback, from conda-forge. */
final class Superset implements AutoCloseable {
  static final JsonMapper JSON = new JsonMapper();

  private static final String VERSION = "4.1.2";

  /** Its package allows newer versions of the last three, with which it does not start. */
  private static final List<String> PACKAGES =
      List.of(
          "superset=" + VERSION,
          "mysqlclient",
          "flask-limiter<3.13",
          "marshmallow<4",
          "setuptools<81");

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Path folder;
  private final Path home;
  private final String url;
  private final Process server;

  /** Every request is the administrator's, so that a browser need not log in. */
  Superset(Path folder) throws Exception {
    this.folder = folder;
    home = Installed.fromCondaForge("superset-" + VERSION, PACKAGES);
    Files.writeString(
        folder.resolve("superset_config.py"),
        """
        SECRET_KEY = '%s'
        TALISMAN_ENABLED = False
        WTF_CSRF_ENABLED = False

        def FLASK_APP_MUTATOR(app):
            import flask, flask_login

            @app.before_request
            def log_in():
                flask.g.user = app.appbuilder.sm.find_user('admin')
                flask_login.login_user(flask.g.user)
        """
            .formatted(UUID.randomUUID()));
    run(superset("db upgrade"));
    run(
        superset(
            "fab create-admin --username admin --firstname Test --lastname Test --email test@example.invalid --password "
                + UUID.randomUUID()));
    run(superset("init"));
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    url = "http://127.0.0.1:" + port;
    server = start(superset("run --with-threads --host 127.0.0.1 --port " + port), "server.log");
    try {
      Eventually.until("Superset serves", this::serves);
    } catch (Exception | AssertionError failure) {
      close();
      throw failure;
    }
  }

  private boolean serves() throws IOException, InterruptedException {
    try {
      return get("database/").has("count");
    } catch (ConnectException _) {
      return false;
    }
  }

  JsonNode get(String path) throws IOException, InterruptedException {
    return send(path, HttpRequest.newBuilder());
  }

  JsonNode post(String path, Object body) throws IOException, InterruptedException {
    return send(
        path,
        HttpRequest.newBuilder()
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body))));
  }

  private JsonNode send(String path, HttpRequest.Builder request)
      throws IOException, InterruptedException {
    HttpResponse<String> response =
        http.send(
            request.uri(URI.create(url + "/api/v1/" + path)).build(),
            HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(path + ": " + response.body()).isBetween(200, 201);
    return JSON.readTree(response.body());
  }

  /** Has Chromium, which may reach no other host, draw a saved chart. */
  void draw(int chart, Path picture) throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(
                "chromium",
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + folder.resolve("chromium"),
                "--window-size=1000,700",
                "--virtual-time-budget=60000",
                "--screenshot=" + picture.toAbsolutePath(),
                url + "/explore/?standalone=1&slice_id=" + chart));
    if (System.getProperty("user.name").equals("root")) {
      command.add(1, "--no-sandbox");
    }
    run(command);
  }

  private List<String> superset(String arguments) {
    return Stream.concat(
            Stream.of(home.resolve("bin/superset").toString()),
            Splitter.on(' ').splitToStream(arguments))
        .toList();
  }

  private void run(List<String> command) throws IOException, InterruptedException {
    Process process = start(command, "command.log");
    try {
      int status = process.waitFor();
      assertThat(status).as(Files.readString(folder.resolve("command.log"))).isZero();
    } finally {
      process.destroyForcibly();
    }
  }

  private Process start(List<String> command, String log) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve(log).toFile());
    builder
        .environment()
        .putAll(
            Map.of(
                "FLASK_APP",
                "superset",
                "SUPERSET_HOME",
                folder.toString(),
                "SUPERSET_CONFIG_PATH",
                folder.resolve("superset_config.py").toString()));
    return builder.start();
  }

  @Override
  public void close() {
    server.destroyForcibly().onExit().join();
    http.close();
  }
}
