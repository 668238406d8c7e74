package dev.weft.protocols.tcp;

import dev.weft.initiator.session.Execution;
import dev.weft.plan.message.ReadCounts;

/** Turns a statement's totals into the steps that a client adds up. */
final class Progress {
  private final Peer peer;
  private final Execution execution;
  private ReadCounts reported = ReadCounts.NONE;
  private long nanosReported = System.nanoTime();

  Progress(Peer peer, Execution execution) {
    this.peer = peer;
    this.execution = execution;
  }

  /** Sends what the statement's trace has counted since the last report. */
  synchronized void report(long rowsWritten) {
    ReadCounts read = execution.trace().read().orElse(ReadCounts.NONE);
    long now = System.nanoTime();
    peer.sendProgress(execution, read.since(reported), rowsWritten, now - nanosReported);
    reported = reported.max(read);
    nanosReported = now;
  }
}
