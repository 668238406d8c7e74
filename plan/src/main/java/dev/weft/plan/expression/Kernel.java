package dev.weft.plan.expression;

/**
 * The scalar functions that workers compute. The comment of each gives its arguments. The planner
 * has already cast them to those types, where "the same type" ignores nullability. Unless noted, a
 * NULL argument gives NULL. Nothing wraps: a result that its type cannot hold is an error, though
 * never one raised by the arbitrary value under a NULL.
 */
public enum Kernel {
  /**
   * Two or more Bools, three-valued. A row that one argument decides raises no error in the later
   * ones.
   */
  AND,
  OR,
  NOT,

  /**
   * Two values of the same type, or two decimals of one scale. NaN equals NaN and is above every
   * number, -0 equals 0, strings compare by bytes, and arrays and tuples by element.
   */
  EQUAL,
  NOT_EQUAL,
  LESS,
  LESS_OR_EQUAL,
  GREATER,
  GREATER_OR_EQUAL,
  /** As EQUAL, but NULL equals NULL. Never NULL. */
  NOT_DISTINCT,
  /** Any type. Never NULL. */
  IS_NULL,
  /** A value, then a literal Array of its type that holds no NULL. */
  IN_SET,

  /** Two Int64, two Float64, or two decimals of one scale and any precision up to 38. */
  ADD,
  SUBTRACT,
  /** Two Int64, two Float64, or two decimals whose scales add up to the result's. */
  MULTIPLY,
  /**
   * Two Float64, or two decimals of any scale: the Float64 nearest to the exact quotient; or, if
   * the call's type is a decimal, the quotient cut toward zero. NULL for a divisor of zero.
   */
  DIVIDE,
  /**
   * Two Int64, or two decimals of one scale: the quotient, cut toward zero. NULL for a divisor of
   * zero.
   */
  INTEGER_DIVIDE,
  /** As ADD. It has the dividend's sign, and is NULL for a divisor of zero. */
  MODULO,
  /** An Int64, a Float64 or a decimal. */
  NEGATE,
  ABS,
  /** As NEGATE. A decimal's result has scale 0. */
  FLOOR,
  CEILING,
  /**
   * As NEGATE, then a literal Int64 count of digits, perhaps negative. Half goes away from zero.
   */
  ROUND,

  /**
   * Condition, result, condition, result, ..., otherwise. The results have the call's type. A NULL
   * condition is false, and each argument is computed only for the rows that reach it.
   */
  CASE,
  /** Arguments of the call's type, each computed only for the rows that reach it. */
  COALESCE,
  /**
   * A literal String: fails the query with that message if any row reaches it. For a scalar
   * subquery's second row.
   */
  TOO_MANY_ROWS,
  /**
   * To the call's type: between Bool, integers of up to 64 bits, floats and decimals of up to 38
   * digits, rounding half away from zero; between Date, Date32, DateTime and DateTime64, a day
   * being the one in the time's zone; between all of those and String; between String and any wider
   * number; from FixedString to String, without the zero bytes at its end; from Enum to String, and
   * to the integer that it stores; from Nothing to anything; and to the same type. A value out of
   * range, unreadable text, or NULL for a type that has none is an error.
   */
  CAST,

  /** A String and a pattern. {@code _} is one UTF-8 character, and a backslash escapes. */
  LIKE,
  /**
   * A String, an Int64 position and perhaps an Int64 length, in UTF-8 characters: a character is a
   * byte that is not 10xxxxxx, with those that follow it. Position 1 is the first and -1 the last.
   * Position 0, one outside the string, or a length below 1 gives the empty string.
   */
  SUBSTRING,
  /** One or more Strings or FixedStrings, with all their bytes. */
  CONCATENATE,
  /**
   * A String, and literals for its collation's name and its coercibility, which only the binder
   * reads. It gives the String.
   */
  COLLATE,
  /** A String and a literal name of a collation: the bytes by which it compares. */
  COLLATION_KEY,
  /** Likewise, with each character replaced by one that stands for all its equals. */
  COLLATION_FOLD,
  /** A String's length in bytes, as Int64. */
  BYTE_LENGTH,
  /** A String's length in characters as SUBSTRING counts them, as Int64. */
  CHARACTER_LENGTH,

  /** A Date, Date32, DateTime or DateTime64, read in its own zone, as Int32. */
  YEAR,
  QUARTER,
  MONTH,
  DAY,
  HOUR,
  MINUTE,
  SECOND,
  /**
   * A Date32 or DateTime64, and an Int64. The calendar is the time's zone's. The result lies in the
   * years 1 to 9999.
   */
  ADD_DAYS,
  /** As ADD_DAYS. A day that the month lacks becomes its last. */
  ADD_MONTHS,
  /** A DateTime64 and an Int64. */
  ADD_SECONDS,

  /** A Tuple and a literal Int64 index, from 0. */
  TUPLE_ELEMENT
}
