package dev.weft.block.error;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A failure that reaches the user. Its message names the cause and, where there is one, the way
 * out.
 */
public final class WeftException extends RuntimeException {
  private static final Logger LOG = LoggerFactory.getLogger(WeftException.class);

  private final int clickHouseNumber;
  private final String clickHouseName;

  public WeftException(ErrorCode code, String message) {
    this(code, message, null);
  }

  public WeftException(ErrorCode code, String message, @Nullable Throwable cause) {
    super(wellFormed(message), cause);
    this.clickHouseNumber = code.clickHouseNumber();
    this.clickHouseName = code.name();
  }

  /** An error that ClickHouse raised, or one that another process sent. */
  public WeftException(int clickHouseNumber, String clickHouseName, String message) {
    super(wellFormed(message));
    this.clickHouseNumber = clickHouseNumber;
    this.clickHouseName = clickHouseName;
  }

  /** A message may quote half a character, and must still reach the process that waits for it. */
  private static String wellFormed(String message) {
    return new String(message.getBytes(UTF_8), UTF_8);
  }

  /**
   * What to tell the user of any failure. One that is not a user's error is a bug, and is logged
   * here.
   */
  public static WeftException from(Throwable failure) {
    if (failure instanceof WeftException known) {
      return known;
    }
    Throwable cause = failure.getCause();
    if (cause != null
        && (failure instanceof CompletionException || failure instanceof ExecutionException)) {
      return from(cause);
    }
    if (failure instanceof OutOfMemoryError) {
      return new WeftException(
          ErrorCode.MEMORY_LIMIT_EXCEEDED, "The process ran out of memory", failure);
    }
    // Only an executor that is shut down throws this.
    if (failure instanceof RejectedExecutionException) {
      return new WeftException(ErrorCode.NETWORK_ERROR, "The process is shutting down");
    }
    LOG.error("Internal error", failure);
    return new WeftException(
        ErrorCode.LOGICAL_ERROR,
        "Internal error in Weft; the server's log has the details",
        failure);
  }

  public ErrorCode code() {
    return ErrorCode.ofClickHouseNumber(clickHouseNumber);
  }

  public int clickHouseNumber() {
    return clickHouseNumber;
  }

  public String clickHouseName() {
    return clickHouseName;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
