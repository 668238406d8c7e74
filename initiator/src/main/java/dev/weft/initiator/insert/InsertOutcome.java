package dev.weft.initiator.insert;

/**
 * What an INSERT did.
 *
 * @param affected the rows, as MySQL counts them: one that took another's place counts twice
 * @param matched the same, with the rows that an update found and left as they were
 * @param insertId the value of the AUTO_INCREMENT column that MySQL's protocol reports; or 0
 * @param lastInsertId the session's new LAST_INSERT_ID(); or 0 to leave it
 */
public record InsertOutcome(long affected, long matched, long insertId, long lastInsertId) {
  public InsertOutcome(long rows) {
    this(rows, rows, 0, 0);
  }
}
