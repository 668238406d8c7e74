package dev.weft.storage.objectstore;

import java.net.URI;

/**
 * Where an S3-compatible store is.
 *
 * @param prefix empty, or a folder that ends in a slash
 * @param bucketInHost whether requests name the bucket in the host, as some stores demand, and not
 *     in the path
 */
public record StoreAddress(
    URI endpoint,
    String bucket,
    String prefix,
    String region,
    boolean bucketInHost,
    String accessKey,
    String secretKey) {
  /** Leaves the credentials out. */
  @Override
  public String toString() {
    return endpoint + "/" + bucket + "/" + prefix;
  }
}
