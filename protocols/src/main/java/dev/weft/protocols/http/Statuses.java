package dev.weft.protocols.http;

import dev.weft.block.error.WeftException;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.regex.Pattern;

/** The HTTP status of an error, as ClickHouse chooses it. */
final class Statuses {
  private static final Pattern BAD_REQUEST =
      Pattern.compile(
          String.join(
              "|",
              "SYNTAX_ERROR|BAD_ARGUMENTS|TYPE_MISMATCH|INCORRECT_DATA|VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE|CANNOT_COMPILE_REGEXP",
              "CANNOT_PARSE_(TEXT|ESCAPE_SEQUENCE|QUOTED_STRING|DATE(TIME)?|NUMBER|DOMAIN_VALUE_FROM_STRING|IPV[46]|UUID|INPUT_ASSERTION_FAILED)",
              "(DUPLICATE|ILLEGAL|THERE_IS_NO)_COLUMN|TOO_(DEEP|BIG)_AST|UNEXPECTED_AST_STRUCTURE|UNKNOWN_ELEMENT_IN_AST",
              "CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN|LIMIT_EXCEEDED"));
  private static final Pattern NOT_FOUND =
      Pattern.compile(
          "UNKNOWN_(TABLE|(AGGREGATE_)?FUNCTION|IDENTIFIER|TYPE|STORAGE|DATABASE(_ENGINE)?|SETTING|FORMAT|ROLE)");

  private Statuses() {}

  static HttpResponseStatus of(WeftException failure) {
    if (BAD_REQUEST.matcher(failure.clickHouseName()).matches()) {
      return HttpResponseStatus.BAD_REQUEST;
    }
    if (NOT_FOUND.matcher(failure.clickHouseName()).matches()) {
      return HttpResponseStatus.NOT_FOUND;
    }
    return switch (failure.clickHouseName()) {
      case "REQUIRED_PASSWORD" -> HttpResponseStatus.UNAUTHORIZED;
      case "AUTHENTICATION_FAILED", "ACCESS_DENIED", "DATABASE_ACCESS_DENIED" ->
          HttpResponseStatus.FORBIDDEN;
      case "NOT_IMPLEMENTED" -> HttpResponseStatus.NOT_IMPLEMENTED;
      case "TIMEOUT_EXCEEDED" -> HttpResponseStatus.REQUEST_TIMEOUT;
      case "TOO_MANY_SIMULTANEOUS_QUERIES" -> HttpResponseStatus.SERVICE_UNAVAILABLE;
      default -> HttpResponseStatus.INTERNAL_SERVER_ERROR;
    };
  }
}
