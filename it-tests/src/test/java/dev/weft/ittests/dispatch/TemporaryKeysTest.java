package dev.weft.ittests.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.bench.cluster.LocalCluster;
import dev.weft.deploy.config.StorageConfig;
import dev.weft.ittests.Eventually;
import dev.weft.ittests.TestCluster;
import dev.weft.ittests.servers.MinioServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tables on MinIO, as S3 is used in a cloud: with a role's keys, a bucket's own host, and spells of
 * 503.
 */
@Tag("full")
@Tag("storage")
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class TemporaryKeysTest {
  private static final String LOAD =
      "INSERT INTO loaded SELECT number, toString(number) FROM numbers(500000)";

  @TempDir Path folder;

  private TestCluster start(MinioServer store, Map<String, String> keys, String... options) {
    Map<String, String> environment = new HashMap<>(keys);
    environment.put(
        "WEFT_JAVA_OPTIONS",
        System.getenv().getOrDefault("WEFT_JAVA_OPTIONS", "") + " " + store.resolver());
    return new TestCluster(
        LocalCluster.start(
            folder.resolve("weft"),
            2,
            environment,
            Stream.concat(
                    Stream.of("--node-heap", "512m", "--storage", store.url("weft")),
                    Stream.of(options))
                .toArray(String[]::new)));
  }

  private static void write(Path file, List<String> keys) throws IOException {
    Files.writeString(
        file,
        "[default]\naws_access_key_id = %s\naws_secret_access_key = %s\naws_session_token = %s\n"
            .formatted(keys.toArray()));
  }

  @Test
  void aLoadOutlastsHalfAMinuteOf503AndKeysAreRenewed() throws Exception {
    try (MinioServer store = new MinioServer(folder.resolve("store"))) {
      List<String> keys = store.temporaryKeys();
      try (TestCluster weft =
          start(
              store,
              Map.of(
                  StorageConfig.ACCESS_KEY,
                  keys.get(0),
                  StorageConfig.SECRET_KEY,
                  keys.get(1),
                  StorageConfig.SESSION_TOKEN,
                  keys.get(2)))) {
        weft.execute("CREATE TABLE loaded (n Int64, s String) ENGINE = MergeTree ORDER BY n", LOAD);
        store.front().setBusy(true);
        CompletableFuture<String> load =
            CompletableFuture.supplyAsync(() -> weft.http(0, LOAD).body());
        Thread.sleep(Duration.ofSeconds(30));
        assertThat(load).isNotDone();
        store.front().setBusy(false);
        assertThat(load.join()).isEmpty();
        assertThat(store.front().refused()).isGreaterThan(10);
      }

      Path file = folder.resolve("credentials");
      write(file, store.temporaryKeys());
      try (TestCluster weft = start(store, Map.of(), "--set", "storage_credentials=" + file)) {
        assertThat(weft.rows("SELECT count(*), count(DISTINCT s) FROM loaded"))
            .containsExactly("1000000\t500000");
        write(file, List.of(keys.get(0), "expired", keys.get(2)));
        Eventually.until(
            "the old keys are gone",
            () -> weft.http(0, "INSERT INTO loaded VALUES (-1, '')").statusCode() != 200);
        write(file, store.temporaryKeys());
        Eventually.until(
            "the new keys are used",
            () -> weft.http(0, "INSERT INTO loaded VALUES (-2, '')").statusCode() == 200);
        assertThat(weft.rows("SELECT count(*) FROM loaded WHERE n = -2")).containsExactly("1");
      }
    }
  }
}
