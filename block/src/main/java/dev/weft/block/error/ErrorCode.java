package dev.weft.block.error;

import java.util.Arrays;

/** The kinds of failure, each with the number that ClickHouse's clients and MySQL's know it by. */
public enum ErrorCode {
  SYNTAX_ERROR(62, 1064, "42000", "The SQL cannot be parsed. The message gives the position"),
  UNKNOWN_DATABASE(81, 1049, "42000", "No database has that name"),
  UNKNOWN_TABLE(60, 1146, "42S02", "No table or view has that name"),
  UNKNOWN_IDENTIFIER(47, 1054, "42S22", "No column or alias has that name"),
  UNKNOWN_FUNCTION(46, 1305, "42000", "No function has that name"),
  UNKNOWN_TYPE(50, 1064, "42000", "No type has that name"),
  UNKNOWN_SETTING(115, 1193, "HY000", "No setting or variable has that name"),
  UNKNOWN_FORMAT(73, 1105, "HY000", "No format has that name"),
  AMBIGUOUS_IDENTIFIER(207, 1052, "23000", "A name matches several columns, and must be qualified"),
  DATABASE_ALREADY_EXISTS(82, 1007, "HY000", "The database's name is taken"),
  TABLE_ALREADY_EXISTS(57, 1050, "42S01", "The table's or view's name is taken"),
  NOT_AN_AGGREGATE(215, 1055, "42000", "A column is neither grouped nor aggregated"),
  TYPE_MISMATCH(53, 1210, "HY000", "The types are incompatible"),
  MIXED_COLLATIONS(1267, 1267, "HY000", "Two texts have collations that do not compare"),
  BAD_ARGUMENTS(
      36, 1210, "HY000", "An argument, an option or a setting has a value that it cannot take"),
  NOT_IMPLEMENTED(48, 1235, "42000", "Weft does not run this construct"),
  CANNOT_PARSE_TEXT(6, 1292, "22007", "A string cannot be parsed as the type"),
  CANNOT_PARSE_QUOTED_STRING(26, 1292, "22007", "A quoted value in the data is malformed"),
  CANNOT_PARSE_INPUT_ASSERTION_FAILED(
      27, 1292, "22007", "The data lacks a separator or has one too many"),
  CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN(
      349, 1048, "23000", "A NULL was given for a type that is not Nullable"),
  VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE(321, 1264, "22003", "A value does not fit its type"),
  DATA_TOO_LONG(
      1406, 1406, "22001", "A value is longer than its column of one of MySQL's types holds"),
  INCORRECT_VALUE(
      1366,
      1366,
      "22007",
      "A value is no number, or has characters that its column's character set lacks"),
  DATA_TRUNCATED(
      1265, 1265, "01000", "A value is no member of its ENUM or SET, or only starts as a number"),
  INVALID_JSON(3140, 3140, "22032", "A value for MySQL's JSON is malformed"),
  NO_DEFAULT(
      1364,
      1364,
      "HY000",
      "A NOT NULL column of one of MySQL's types has neither a value nor a default"),
  GENERATED_COLUMN(3105, 3105, "HY000", "A statement sets a generated column"),
  DECIMAL_OVERFLOW(407, 1690, "22003", "A computed number does not fit its type"),
  INCORRECT_RESULT_OF_SCALAR_SUBQUERY(
      125, 1242, "21000", "A scalar subquery returned more than one row"),
  ABORTED(236, 1213, "40001", "A concurrent change aborted the statement, which may be retried"),
  UNKNOWN_STATUS_OF_INSERT(
      319,
      1180,
      "HY000",
      "The INSERT may have committed. Repeat it only with a deduplication token"),
  VIOLATED_CONSTRAINT(469, 3819, "HY000", "A row fails a CHECK constraint"),
  DUPLICATE_KEY(1062, 1062, "23000", "A row repeats a PRIMARY KEY or a UNIQUE key"),
  NUMBER_OF_COLUMNS_DOESNT_MATCH(20, 1136, "21S01", "There are more or fewer values than columns"),
  INCORRECT_DATA(117, 1105, "22000", "The data does not follow its format"),
  LIMIT_EXCEEDED(290, 1153, "54000", "The input exceeds a limit of size, nesting or number"),
  MEMORY_LIMIT_EXCEEDED(
      241, 1037, "HY001", "The work needs more memory than it may have, and cannot spill"),
  TOO_MANY_PARTS(
      252,
      1105,
      "HY000",
      "A table has more parts than its settings allow, since merges have fallen behind"),
  NOT_ENOUGH_SPACE(243, 1021, "HY000", "A disk is full, or the query has used its share of one"),
  TIMEOUT_EXCEEDED(159, 3024, "HY000", "The time allowed has run out"),
  TOO_MANY_ROWS(158, 1105, "HY000", "The query reads more than max_rows_to_read"),
  TOO_MANY_BYTES(307, 1105, "HY000", "The query reads more than max_bytes_to_read"),
  TOO_MANY_ROWS_OR_BYTES(
      396, 1105, "HY000", "The result is past max_result_rows or max_result_bytes"),
  QUERY_WAS_CANCELLED(394, 1317, "70100", "The statement was killed, or its client left"),
  NETWORK_ERROR(210, 1105, "HY000", "A process or an outside server did not answer"),
  ALL_REPLICAS_LOST(415, 1105, "HY000", "Some of the rows are only on nodes that are down"),
  CORRUPTED_DATA(
      246,
      1194,
      "HY000",
      "A table lacks rows that it should have, and fails until it is restored or the loss is accepted"),
  METADATA_MISMATCH(342, 1105, "HY000", "The masters' catalog is older than the nodes' data"),
  ALL_REPLICAS_ARE_STALE(
      369,
      1105,
      "HY000",
      "Every replica of an attached shard lags by more than the settings allow"),
  UNEXPECTED_CLUSTER(
      370, 1213, "40001", "Buckets moved while the statement ran. It may be retried at once"),
  S3_ERROR(499, 1105, "HY000", "The object store has failed"),
  NOT_A_LEADER(
      529, 1105, "HY000", "This master is not the leader and did nothing. Another may be asked"),
  KEEPER_EXCEPTION(999, 1105, "HY000", "ZooKeeper has failed or is out of reach"),
  AUTHENTICATION_FAILED(516, 1045, "28000", "The user or the password is wrong"),
  READONLY(164, 1290, "HY000", "A write came in a read-only request or transaction"),
  LOCK_WAIT_TIMEOUT(
      473,
      1205,
      "HY000",
      "Another session has held a table's lock for longer than lock_wait_timeout"),
  TOO_MANY_SIMULTANEOUS_QUERIES(
      202,
      1040,
      "08004",
      "A queue is full or its wait timed out, or a node has too many connections"),
  NO_SUCH_CONNECTION(1094, 1094, "HY000", "KILL names no connection"),
  INVALID_TRANSACTION(
      649,
      1196,
      "HY000",
      "A transaction statement cannot be carried out, such as a ROLLBACK after a write"),
  SESSION_NOT_FOUND(372, 1105, "HY000", "This node has no HTTP session of that id"),
  SESSION_IS_LOCKED(373, 1105, "HY000", "Another request is using the HTTP session"),
  REQUIRED_PASSWORD(194, 1045, "28000", "The user needs a password"),
  ACCESS_DENIED(497, 1142, "42000", "The user lacks a grant"),
  DATABASE_ACCESS_DENIED(291, 1044, "42000", "The user has no grant in the database"),
  UNKNOWN_USER(192, 1133, "42000", "No user or role has that name"),
  USER_ALREADY_EXISTS(493, 1396, "HY000", "The user's or role's name is taken"),
  UNKNOWN_QUERY_PARAMETER(456, 1105, "HY000", "A query parameter has no value"),
  UNEXPECTED_PACKET_FROM_CLIENT(
      101,
      1156,
      "08S01",
      "The client sent a packet that the protocol does not allow at that point"),
  CHECKSUM_DOESNT_MATCH(40, 1105, "HY000", "Compressed data is damaged"),
  INCOMPATIBLE_COLUMNS(122, 1105, "HY000", "An attached table is not the same on all servers"),
  UNKNOWN_COMMAND(1047, 1047, "08S01", "Weft does not have this command of MySQL's protocol"),
  UNKNOWN_STATEMENT(1243, 1243, "HY000", "No prepared statement has that id"),
  TOO_MANY_PLACEHOLDERS(1390, 1390, "HY000", "A prepared statement has too many parameters"),
  NO_OPEN_CURSOR(1421, 1421, "HY000", "Rows were fetched from a statement that has no cursor"),
  TOO_MANY_STATEMENTS(1461, 1461, "42000", "The connection has too many prepared statements"),
  MALFORMED_PACKET(1835, 1835, "HY000", "A packet of MySQL's protocol cannot be read"),
  NO_SUCH_DATA_PART(
      232,
      1213,
      "40001",
      "A table's parts changed after its sharding key was checked for a colocated join"),
  ENGINE_ERROR(
      1002,
      1105,
      "HY000",
      "Any other failure inside ClickHouse, which keeps its own number and name"),
  LOGICAL_ERROR(49, 1105, "HY000", "A bug in Weft. The node's log has the details");

  private final int clickHouseNumber;
  private final int mysqlNumber;
  private final String sqlState;
  private final String meaning;

  ErrorCode(int clickHouseNumber, int mysqlNumber, String sqlState, String meaning) {
    this.clickHouseNumber = clickHouseNumber;
    this.mysqlNumber = mysqlNumber;
    this.sqlState = sqlState;
    this.meaning = meaning;
  }

  public static ErrorCode ofClickHouseNumber(int number) {
    return Arrays.stream(values())
        .filter(code -> code.clickHouseNumber == number)
        .findFirst()
        .orElse(ENGINE_ERROR);
  }

  public int clickHouseNumber() {
    return clickHouseNumber;
  }

  public int mysqlNumber() {
    return mysqlNumber;
  }

  public String sqlState() {
    return sqlState;
  }

  /** The description that docs/errors.md shows. */
  public String meaning() {
    return meaning;
  }
}
