package dev.weft.deploy.config;

import dev.weft.storage.objectstore.StoreAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How a node uses an object store. docs/storage.md explains each key.
 *
 * @param sweep the time between two sweeps of the garbage collector
 */
public record StorageConfig(StoreAddress address, Path cache, long cacheBytes, Duration sweep) {
  public static final String ACCESS_KEY = "WEFT_STORAGE_ACCESS_KEY";
  public static final String SECRET_KEY = "WEFT_STORAGE_SECRET_KEY";
  private static final Pattern URL =
      Pattern.compile("(https?://[-.\\w:\\[\\]]+)/([-.\\w]+)((?:/[-.\\w]+)*)/?");
  private static final long CACHE_BYTES = 10L << 30;

  /** ClickHouse's cache keeps files in pieces of up to 32 MiB. */
  private static final long LEAST_CACHE_BYTES = 64L << 20;

  static StorageConfig read(ConfigFile file) {
    Matcher url = URL.matcher(file.required("storage_url"));
    if (!url.matches()) {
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
    return new StorageConfig(
        new StoreAddress(
            URI.create(url.group(1)),
            url.group(2),
            url.group(3).isEmpty() ? "" : url.group(3).substring(1) + "/",
            file.text("storage_region").orElse("us-east-1"),
            addressing.equals("host"),
            key(file, ACCESS_KEY),
            key(file, SECRET_KEY)),
        file.path("cache_dir", file.path("data_dir").resolve("cache")),
        cacheBytes,
        Duration.ofSeconds(file.number("storage_sweep_seconds", 1, 86_400, 300)));
  }

  private static String key(ConfigFile file, String variable) {
    String key = System.getenv().getOrDefault(variable, "");
    if (key.isBlank()) {
      throw file.invalid("with storage_url, the environment must have " + variable);
    }
    return key;
  }
}
