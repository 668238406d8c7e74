package dev.weft.protocols.mysql;

import dev.weft.plan.settings.MySqlVariables;
import org.jspecify.annotations.Nullable;

/**
 * A client's message, put together from its parts.
 *
 * @param payload null if it was too long
 * @param nextSequence the number that the answer begins with
 */
record Packet(byte @Nullable [] payload, int nextSequence) {
  /** A part this long is followed by another. */
  static final int LONGEST_PART = 0xFF_FFFF;

  /** The limit on a packet after login. A statement is copied many times on its way to a table. */
  static final long LONGEST_COMMAND =
      Math.min(MySqlVariables.MAX_ALLOWED_PACKET, Runtime.getRuntime().maxMemory() / 16);

  /** Three bytes of length, and one of sequence. */
  static final int HEADER_BYTES = 4;
}
