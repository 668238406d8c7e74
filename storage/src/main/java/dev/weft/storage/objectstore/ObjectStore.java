package dev.weft.storage.objectstore;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Stopwatch;
import dev.weft.block.concurrent.Backoff;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.exception.SdkServiceException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.HttpStatusCode;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.utils.http.SdkHttpUtils;

/** One cluster's folder in the store. Calls block, are retried, and may come from many threads. */
public final class ObjectStore implements AutoCloseable {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(2);
  private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(10);

  /** How long a store may answer that it is busy, as S3 does while it scales a prefix. */
  private static final Duration MOST_BUSY = Duration.ofMinutes(1);

  private static final Duration BUSY_PAUSE = Duration.ofSeconds(1);

  private static final String FORMAT_OBJECT = "format";
  private static final String FORMAT = "2";

  /** The format without high-water marks, which nodes then write as they go. */
  private static final String FIRST_FORMAT = "1";

  private final StoreAddress address;
  private final String root;
  private final S3Client client;

  public ObjectStore(StoreAddress address, String clusterId) {
    this.address = address;
    root = address.prefix() + clusterId + "/";
    client =
        S3Client.builder()
            .endpointOverride(address.endpoint())
            .region(Region.of(address.region()))
            .forcePathStyle(!address.bucketInHost())
            .credentialsProvider(address.credentials())
            // The automatic mode would ask a cloud's metadata service.
            .defaultsMode(DefaultsMode.STANDARD)
            // Not every store takes the newer checksums, or bodies in signed chunks.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .serviceConfiguration(options -> options.chunkedEncodingEnabled(false))
            .httpClientBuilder(connections())
            .build();
  }

  /** Writes the format object of a new cluster, or checks that an existing cluster's is there. */
  public void claim(boolean fresh) {
    if (fresh) {
      put(FORMAT_OBJECT, FORMAT.getBytes(UTF_8));
    } else if (call(() -> list(FORMAT_OBJECT).noneMatch(FORMAT_OBJECT::equals))) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The object store at "
              + address
              + " does not have this cluster's data; all nodes need the same storage_url");
    } else if (format().equals(FIRST_FORMAT)) {
      put(FORMAT_OBJECT, FORMAT.getBytes(UTF_8));
    } else if (!format().equals(FORMAT)) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "The object store at "
              + address
              + " is in a format that this release of Weft does not read; run the newer release");
    }
  }

  private String format() {
    return new String(get(FORMAT_OBJECT), UTF_8);
  }

  static UrlConnectionHttpClient.Builder connections() {
    return UrlConnectionHttpClient.builder()
        .connectionTimeout(CONNECT_TIMEOUT)
        .socketTimeout(ANSWER_TIMEOUT);
  }

  void put(String name, byte[] bytes) {
    call(
        () ->
            client.putObject(
                put -> put.bucket(address.bucket()).key(root + name),
                RequestBody.fromBytes(bytes)));
  }

  byte[] get(String name) {
    return call(
        () ->
            client
                .getObjectAsBytes(get -> get.bucket(address.bucket()).key(root + name))
                .asByteArrayUnsafe());
  }

  void delete(String name) {
    call(() -> client.deleteObject(delete -> delete.bucket(address.bucket()).key(root + name)));
  }

  /**
   * The names of all objects that pass a test, except the format object and the high-water marks.
   */
  Set<String> names(Predicate<String> wanted) {
    return call(
        () ->
            list("")
                .filter(
                    name ->
                        !name.equals(FORMAT_OBJECT)
                            && !name.startsWith(HighWaterMarks.FOLDER)
                            && wanted.test(name))
                .collect(Collectors.toSet()));
  }

  List<String> namesUnder(String folder) {
    return call(() -> list(folder).toList());
  }

  private Stream<String> list(String prefix) {
    return client
        .listObjectsV2Paginator(list -> list.bucket(address.bucket()).prefix(root + prefix))
        .contents()
        .stream()
        .map(object -> object.key().substring(root.length()));
  }

  StoreAddress address() {
    return address;
  }

  /** The URL prefix of this cluster's objects. */
  String url() {
    return client.utilities().getUrl(url -> url.bucket(address.bucket()).key(root)).toString();
  }

  /** The prefix of this cluster's objects in the header {@code x-amz-copy-source}. */
  String copySource() {
    return address.bucket() + "/" + SdkHttpUtils.urlEncodeIgnoreSlashes(root);
  }

  String complaint(Exception failure) {
    return "The object store at %s failed: %s"
        .formatted(address, Objects.requireNonNullElse(failure.getMessage(), "no connection"));
  }

  private <T> T call(Supplier<T> request) {
    for (Stopwatch trying = Stopwatch.createStarted(); ; Backoff.pause(BUSY_PAUSE)) {
      try {
        return request.get();
      } catch (SdkException failure) {
        if (!(failure instanceof SdkServiceException answer
                && answer.statusCode() == HttpStatusCode.SERVICE_UNAVAILABLE)
            || trying.elapsed().compareTo(MOST_BUSY) > 0) {
          throw new WeftException(ErrorCode.S3_ERROR, complaint(failure));
        }
      }
    }
  }

  @Override
  public void close() {
    client.close();
  }
}
