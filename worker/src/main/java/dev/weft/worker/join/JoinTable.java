package dev.weft.worker.join;

/** The table over a build side's keys. It is read-only, and shared by all probes. */
record JoinTable(
    JoinKeys keys,
    KeyPacking packing,
    KeyComparison comparison,
    KeyDirectory directory,
    KeyRuns runs,
    boolean matchesNothing) {}
