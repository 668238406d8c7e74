package dev.weft.shuffle.wire;

import java.nio.ByteBuffer;

/**
 * What crosses a connection: {@code [body length: 4][kind: 1][body]}, big-endian.
 *
 * @param body on the heap, so that nobody has to release it
 */
public record Frame(Kind kind, ByteBuffer body) {
  public static final int MOST_BYTES = 256 << 20;
  static final int HEADER_BYTES = Integer.BYTES + 1;

  /** The bytes of a route after its query's name: stage, task and attempt for each end. */
  private static final int TASKS_BYTES = 6 * Integer.BYTES;

  /** LZ4's highest compression ratio, which bounds the length that a frame may claim. */
  private static final long MOST_LZ4_RATIO = 255;

  /** In the layouts, a route names the query and the stage, task and attempt at both ends. */
  public enum Kind {
    /** The caller's address. It is the first frame. */
    HELLO,
    /** Empty. */
    HEARTBEAT,
    /** {@code [number: 8][message]}. */
    REQUEST,
    /** {@code [the request's number: 8][message]}, on the request's connection. */
    REPLY,
    /** Like a reply, but with an error. */
    FAILURE,
    /** {@code [route][length before LZ4, or 0 if it is not compressed: 4][Native block]}. */
    BLOCK,
    /** {@code [route][blocks sent: 8]}. */
    END,
    /** {@code [route][bytes consumed: 8]}, from the receiver. */
    CREDIT,
    /** {@code [route]}, from the receiver. */
    UNWANTED
  }

  /** Whether the body has the fields of its kind, and claims no more than its bytes can hold. */
  boolean hasItsLayout() {
    return switch (kind) {
      case HELLO, HEARTBEAT -> true;
      case REQUEST, REPLY, FAILURE -> body.limit() >= Long.BYTES;
      case END, CREDIT -> bytesAfterRoute() == Long.BYTES;
      case UNWANTED -> bytesAfterRoute() == 0;
      case BLOCK -> {
        int rest = bytesAfterRoute();
        yield rest >= Integer.BYTES && body.getInt(body.limit() - rest) <= MOST_LZ4_RATIO * rest;
      }
    };
  }

  /** The length of the body after its route; negative if the route is incomplete. */
  private int bytesAfterRoute() {
    return body.limit() < Short.BYTES || body.getShort(0) < 0
        ? -1
        : body.limit() - Short.BYTES - body.getShort(0) - TASKS_BYTES;
  }
}
