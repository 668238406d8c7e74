package dev.weft.storage.objectstore;

import java.net.URI;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;

/**
 * Where an S3-compatible store is.
 *
 * @param prefix empty, or a folder that ends in a slash
 * @param bucketInHost whether requests name the bucket in the host, as some stores demand, and not
 *     in the path
 * @param credentials asked before each request, since temporary keys are renewed
 */
public record StoreAddress(
    URI endpoint,
    String bucket,
    String prefix,
    String region,
    boolean bucketInHost,
    AwsCredentialsProvider credentials) {
  /** Leaves the credentials out. */
  @Override
  public String toString() {
    return endpoint + "/" + bucket + "/" + prefix;
  }
}
