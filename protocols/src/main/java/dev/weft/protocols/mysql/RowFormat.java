package dev.weft.protocols.mysql;

/** How a result's values are written: as text for a query, in binary for a prepared statement. */
enum RowFormat {
  TEXT,
  BINARY
}
