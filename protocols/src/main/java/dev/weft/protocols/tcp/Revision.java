package dev.weft.protocols.tcp;

/** The revisions of the protocol that added a field. Both sides speak the lower of their two. */
final class Revision {
  /** LowCardinality. Every client since 2018 has it. */
  static final int OLDEST = 54_405;

  static final int WRITTEN_ROWS = 54_420;
  static final int SETTINGS_AS_TEXT = 54_429;
  static final int THREAD_ID = 54_432;
  static final int SECRET = 54_441;
  static final int TRACING = 54_442;
  static final int FORWARDED_FOR = 54_443;
  static final int REFERER = 54_447;
  static final int DEPTH = 54_448;
  static final int START_TIME = 54_449;
  static final int PARALLEL_REPLICAS = 54_453;
  static final int SERIALIZATION_FLAG = 54_454;
  static final int EVENTS_IN_INSERT = 54_456;
  static final int ADDENDUM = 54_458;
  static final int PARAMETERS = 54_459;
  static final int ELAPSED = 54_460;

  /** What clients are told: it has parameters, but no sparse columns and no chunks. */
  static final int OFFERED = ELAPSED;

  private Revision() {}
}
