package dev.weft.ckbridge.server;

import com.clickhouse.client.api.ServerException;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.EngineErrors;

/** Converts the client library's exceptions to {@link WeftException}s. */
final class ServerErrors {
  private ServerErrors() {}

  static WeftException translate(Throwable failure) {
    Throwable root = failure;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof WeftException known) {
        return known;
      }
      if (cause instanceof ServerException) {
        return EngineErrors.parse(String.valueOf(cause.getMessage()));
      }
      root = cause;
    }
    return new WeftException(
        ErrorCode.NETWORK_ERROR,
        "The exchange with ClickHouse failed: " + root.getMessage(),
        failure);
  }
}
