package dev.weft.protocols.mysql;

/** The protocol's options that both sides have. */
record Capabilities(int flags) {
  /** Without it, MariaDB's drivers take the server for MariaDB. */
  static final int LONG_PASSWORD = 1;

  /** An UPDATE is to report the rows that it matched, and not only those that it changed. */
  static final int FOUND_ROWS = 1 << 1;

  static final int LONG_FLAG = 1 << 2;
  static final int CONNECT_WITH_DB = 1 << 3;
  static final int LOCAL_FILES = 1 << 7;
  static final int PROTOCOL_41 = 1 << 9;
  static final int SSL = 1 << 11;
  static final int TRANSACTIONS = 1 << 13;
  static final int SECURE_CONNECTION = 1 << 15;
  static final int MULTI_STATEMENTS = 1 << 16;
  static final int MULTI_RESULTS = 1 << 17;
  static final int PLUGIN_AUTH = 1 << 19;
  static final int CONNECT_ATTRS = 1 << 20;
  static final int PLUGIN_AUTH_LENENC_CLIENT_DATA = 1 << 21;
  static final int DEPRECATE_EOF = 1 << 24;

  static final int OFFERED =
      LONG_PASSWORD
          | FOUND_ROWS
          | LONG_FLAG
          | CONNECT_WITH_DB
          | LOCAL_FILES
          | PROTOCOL_41
          | TRANSACTIONS
          | SECURE_CONNECTION
          | MULTI_STATEMENTS
          | MULTI_RESULTS
          | PLUGIN_AUTH
          | CONNECT_ATTRS
          | PLUGIN_AUTH_LENENC_CLIENT_DATA
          | DEPRECATE_EOF;

  boolean has(int flag) {
    return (flags & flag) != 0;
  }
}
