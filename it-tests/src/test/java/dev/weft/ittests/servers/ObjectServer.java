package dev.weft.ittests.servers;

import dev.weft.deploy.config.StorageConfig;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Object;

/** SeaweedFS on loopback, with one bucket. */
public final class ObjectServer implements AutoCloseable {
  public static final String KEY = "weft-test";
  public static final String SECRET = "secret/of+the/store";
  public static final Map<String, String> ENVIRONMENT =
      Map.of(StorageConfig.ACCESS_KEY, KEY, StorageConfig.SECRET_KEY, SECRET);
  private static final String BUCKET = "tables";

  private final int port = Daemon.freePort();
  private final S3Client client;
  private final Daemon daemon;

  public ObjectServer(Path folder) throws Exception {
    Path keys =
        Files.writeString(
            Files.createDirectories(folder).resolve("keys.json"),
            """
        {"identities": [{"name": "test", "credentials": [{"accessKey": "%s", "secretKey": "%s"}], "actions": ["Admin", "Read", "Write", "List"]}]}
        """
                .formatted(KEY, SECRET));
    List<String> command =
        new ArrayList<>(
            List.of(
                Installed.fromCondaForge("seaweedfs-4.18", List.of("seaweedfs=4.18"))
                    .resolve("bin/weed")
                    .toString(),
                "server",
                "-dir=" + folder,
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=1024",
                "-volume.max=30",
                "-s3",
                "-s3.config=" + keys,
                "-s3.port.iceberg=0",
                "-s3.port=" + port));
    Stream.of(
            "master.port",
            "master.port.grpc",
            "volume.port",
            "volume.port.grpc",
            "filer.port",
            "filer.port.grpc",
            "s3.port.grpc")
        .forEach(name -> command.add("-" + name + "=" + Daemon.freePort()));
    client =
        S3Client.builder()
            .endpointOverride(URI.create("http://127.0.0.1:" + port))
            .region(Region.US_EAST_1)
            .forcePathStyle(true)
            .credentialsProvider(
                StaticCredentialsProvider.create(AwsBasicCredentials.create(KEY, SECRET)))
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .build();
    daemon = new Daemon(folder.resolve("log"), command, this::takesObjects);
  }

  private boolean takesObjects() {
    try {
      if (client.listBuckets().buckets().isEmpty()) {
        client.createBucket(create -> create.bucket(BUCKET));
      }
      put("first", new byte[4096]);
      return true;
    } catch (SdkException _) {
      return false;
    }
  }

  public String url(String path) {
    return "http://127.0.0.1:" + port + "/" + BUCKET + "/" + path;
  }

  /** The arguments by which ClickHouse reaches a path. */
  public String arguments(String path) {
    return "'%s', '%s', '%s'".formatted(url(path), KEY, SECRET);
  }

  public void put(String path, byte[] bytes) {
    client.putObject(put -> put.bucket(BUCKET).key(path), RequestBody.fromBytes(bytes));
  }

  public String text(String path) {
    return client.getObjectAsBytes(get -> get.bucket(BUCKET).key(path)).asUtf8String();
  }

  /** The sizes of the objects under a path, by their names. */
  public Map<String, Long> objects(String path) {
    return client
        .listObjectsV2Paginator(list -> list.bucket(BUCKET).prefix(path + "/"))
        .contents()
        .stream()
        .collect(Collectors.toMap(S3Object::key, S3Object::size));
  }

  public long pid() {
    return daemon.pid();
  }

  @Override
  public void close() {
    client.close();
    daemon.close();
  }
}
