package dev.weft.deploy.config;

import com.google.common.base.Splitter;
import dev.weft.storage.objectstore.StoreAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileSupplier;

/**
 * How a node uses an object store. docs/storage.md explains each key.
 *
 * @param sweep the time between two sweeps of the garbage collector
 */
public record StorageConfig(StoreAddress address, Path cache, long cacheBytes, Duration sweep) {
  public static final String ACCESS_KEY = "WEFT_STORAGE_ACCESS_KEY";
  public static final String SECRET_KEY = "WEFT_STORAGE_SECRET_KEY";
  public static final String SESSION_TOKEN = "WEFT_STORAGE_SESSION_TOKEN";
  private static final Pattern URL =
      Pattern.compile("(https?://)([-.\\w:\\[\\]]+)((?:/[-.\\w]+)*)/?");

  /**
   * A host as consoles show it, with the bucket before the endpoint. That of a private link begins
   * like one, and is none.
   */
  private static final Pattern BUCKET_IN_HOST =
      Pattern.compile(
          "(?!.*\\.vpce\\.)(.+?)\\.((?:s3[-.]|oss-|cos\\.|obs\\.|storage\\.googleapis\\.|\\w+\\.digitaloceanspaces\\.).+)");

  private static final long CACHE_BYTES = 10L << 30;

  /** ClickHouse's cache keeps files in pieces of up to 32 MiB. */
  private static final long LEAST_CACHE_BYTES = 64L << 20;

  static StorageConfig read(ConfigFile file) {
    Matcher url = URL.matcher(file.required("storage_url"));
    Matcher host = BUCKET_IN_HOST.matcher(url.matches() ? url.group(2) : "");
    boolean inHost = host.matches() && file.text("storage_addressing").isEmpty();
    if (!url.matches() || (!inHost && url.group(3).isEmpty())) {
      throw file.invalid(
          "storage_url is an endpoint, a bucket and an optional folder, as in https://s3.eu-west-1.amazonaws.com/bucket/weft");
    }
    String addressing = file.text("storage_addressing").orElse("path");
    if (!List.of("path", "host").contains(addressing)) {
      throw file.invalid("storage_addressing is path or host");
    }
    long cacheBytes = file.size("cache_size", CACHE_BYTES);
    if (cacheBytes < LEAST_CACHE_BYTES) {
      throw file.invalid("cache_size must be at least " + Sizes.format(LEAST_CACHE_BYTES));
    }
    List<String> path = Splitter.on('/').omitEmptyStrings().splitToList(url.group(3));
    return new StorageConfig(
        new StoreAddress(
            URI.create(url.group(1) + (inHost ? host.group(2) : url.group(2))),
            inHost ? host.group(1) : path.getFirst(),
            path.stream()
                .skip(inHost ? 0 : 1)
                .map(folder -> folder + "/")
                .collect(Collectors.joining()),
            file.text("storage_region").orElse("us-east-1"),
            inHost || addressing.equals("host"),
            credentials(file)),
        file.path("cache_dir", file.path("data_dir").resolve("cache")),
        cacheBytes,
        Duration.ofSeconds(file.number("storage_sweep_seconds", 1, 86_400, 300)));
  }

  /** A file is read again when it changes, so whatever renews temporary keys can write it. */
  private static AwsCredentialsProvider credentials(ConfigFile file) {
    if (file.text("storage_credentials").isPresent()) {
      Path keys = file.path("storage_credentials");
      try {
        AwsCredentialsProvider provider =
            ProfileCredentialsProvider.builder()
                .profileName("default")
                .profileFile(
                    ProfileFileSupplier.reloadWhenModified(keys, ProfileFile.Type.CREDENTIALS))
                .build();
        var _ = provider.resolveCredentials();
        return provider;
      } catch (RuntimeException _) {
        throw file.invalid(
            "storage_credentials must be a credentials file of AWS's form, with the profile [default]");
      }
    }
    String token = System.getenv().getOrDefault(SESSION_TOKEN, "");
    return StaticCredentialsProvider.create(
        token.isBlank()
            ? AwsBasicCredentials.create(key(file, ACCESS_KEY), key(file, SECRET_KEY))
            : AwsSessionCredentials.create(key(file, ACCESS_KEY), key(file, SECRET_KEY), token));
  }

  private static String key(ConfigFile file, String variable) {
    String key = System.getenv().getOrDefault(variable, "");
    if (key.isBlank()) {
      throw file.invalid("with storage_url, the environment must have " + variable);
    }
    return key;
  }
}
