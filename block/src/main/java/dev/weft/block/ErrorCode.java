package dev.weft.block;

import java.util.Arrays;

/** The kinds of failure, each with the number that ClickHouse's clients and MySQL's know it by. */
public enum ErrorCode {
  SYNTAX_ERROR(62, 1064, "42000"),
  UNKNOWN_DATABASE(81, 1049, "42000"),
  UNKNOWN_TABLE(60, 1146, "42S02"),
  UNKNOWN_IDENTIFIER(47, 1054, "42S22"),
  UNKNOWN_FUNCTION(46, 1305, "42000"),
  UNKNOWN_TYPE(50, 1064, "42000"),
  UNKNOWN_SETTING(115, 1193, "HY000"),
  UNKNOWN_FORMAT(73, 1105, "HY000"),
  AMBIGUOUS_IDENTIFIER(207, 1052, "23000"),
  DATABASE_ALREADY_EXISTS(82, 1007, "HY000"),
  TABLE_ALREADY_EXISTS(57, 1050, "42S01"),
  NOT_AN_AGGREGATE(215, 1055, "42000"),
  TYPE_MISMATCH(53, 1210, "HY000"),
  BAD_ARGUMENTS(36, 1210, "HY000"),
  NOT_IMPLEMENTED(48, 1235, "42000"),
  CANNOT_PARSE_TEXT(6, 1292, "22007"),
  CANNOT_PARSE_QUOTED_STRING(26, 1292, "22007"),
  CANNOT_PARSE_INPUT_ASSERTION_FAILED(27, 1292, "22007"),
  CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN(349, 1048, "23000"),
  VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE(321, 1264, "22003"),
  DECIMAL_OVERFLOW(407, 1690, "22003"),
  INCORRECT_RESULT_OF_SCALAR_SUBQUERY(125, 1242, "21000"),
  ABORTED(236, 1213, "40001"),
  UNKNOWN_STATUS_OF_INSERT(319, 1180, "HY000"),
  VIOLATED_CONSTRAINT(469, 3819, "HY000"),
  NUMBER_OF_COLUMNS_DOESNT_MATCH(20, 1136, "21S01"),
  INCORRECT_DATA(117, 1105, "22000"),
  LIMIT_EXCEEDED(290, 1153, "54000"),
  MEMORY_LIMIT_EXCEEDED(241, 1037, "HY001"),
  NOT_ENOUGH_SPACE(243, 1021, "HY000"),
  TIMEOUT_EXCEEDED(159, 3024, "HY000"),
  QUERY_WAS_CANCELLED(394, 1317, "70100"),
  NETWORK_ERROR(210, 1105, "HY000"),
  /** No running node has some of the rows. */
  ALL_REPLICAS_LOST(415, 1105, "HY000"),
  /** The buckets are not where the statement expected them, and it may be run again at once. */
  UNEXPECTED_CLUSTER(370, 1213, "40001"),
  /** The object store has failed. */
  S3_ERROR(499, 1105, "HY000"),
  /** The master has done nothing, and another may be asked. */
  NOT_A_LEADER(529, 1105, "HY000"),
  KEEPER_EXCEPTION(999, 1105, "HY000"),
  AUTHENTICATION_FAILED(516, 1045, "28000"),
  READONLY(164, 1290, "HY000"),
  TOO_MANY_SIMULTANEOUS_QUERIES(202, 1040, "08004"),
  NO_SUCH_CONNECTION(1094, 1094, "HY000"),
  INVALID_TRANSACTION(649, 1196, "HY000"),
  SESSION_NOT_FOUND(372, 1105, "HY000"),
  SESSION_IS_LOCKED(373, 1105, "HY000"),
  REQUIRED_PASSWORD(194, 1045, "28000"),
  ACCESS_DENIED(497, 1142, "42000"),
  DATABASE_ACCESS_DENIED(291, 1044, "42000"),
  UNKNOWN_USER(192, 1133, "42000"),
  USER_ALREADY_EXISTS(493, 1396, "HY000"),
  UNKNOWN_QUERY_PARAMETER(456, 1105, "HY000"),
  UNEXPECTED_PACKET_FROM_CLIENT(101, 1156, "08S01"),
  CHECKSUM_DOESNT_MATCH(40, 1105, "HY000"),
  INCOMPATIBLE_COLUMNS(122, 1105, "HY000"),
  UNKNOWN_COMMAND(1047, 1047, "08S01"),
  UNKNOWN_STATEMENT(1243, 1243, "HY000"),
  TOO_MANY_PLACEHOLDERS(1390, 1390, "HY000"),
  NO_OPEN_CURSOR(1421, 1421, "HY000"),
  TOO_MANY_STATEMENTS(1461, 1461, "42000"),
  MALFORMED_PACKET(1835, 1835, "HY000"),
  /** The parts on which a plan's colocation rests have changed. */
  NO_SUCH_DATA_PART(232, 1213, "40001"),
  /** A failure inside ClickHouse that has no kind here; the exception keeps its number. */
  ENGINE_ERROR(1002, 1105, "HY000"),
  /** A bug in Weft. */
  LOGICAL_ERROR(49, 1105, "HY000");

  private final int clickHouseNumber;
  private final int mysqlNumber;
  private final String sqlState;

  ErrorCode(int clickHouseNumber, int mysqlNumber, String sqlState) {
    this.clickHouseNumber = clickHouseNumber;
    this.mysqlNumber = mysqlNumber;
    this.sqlState = sqlState;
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
}
