package dev.weft.sql.tree;

/**
 * What an {@link Expression.Operation} does. It has two operands unless its comment shows
 * otherwise.
 */
public enum Operator {
  /** Two or more operands, as have XOR and AND. */
  OR,
  XOR,
  AND,
  /** MySQL's {@code ||}. */
  PIPES_OR,
  /** {@code NOT a} or {@code !a}. */
  NOT,
  /** {@code a ? b : c}. */
  IF,
  EQUALS,
  NOT_EQUALS,
  LESS,
  LESS_OR_EQUALS,
  GREATER,
  GREATER_OR_EQUALS,
  /** {@code a <=> b} or {@code a IS NOT DISTINCT FROM b}. */
  NOT_DISTINCT,
  /** One operand, as have IS_TRUE and IS_FALSE. */
  IS_NULL,
  IS_TRUE,
  IS_FALSE,
  /** The second operand is a list, a subquery, a table's name or any other expression. */
  IN,
  /** {@code a BETWEEN b AND c}. */
  BETWEEN,
  /** A third operand is the ESCAPE, as it is for ILIKE. */
  LIKE,
  ILIKE,
  REGEXP,
  CONCAT,
  BIT_OR,
  BIT_AND,
  BIT_XOR,
  SHIFT_LEFT,
  SHIFT_RIGHT,
  PLUS,
  MINUS,
  MULTIPLY,
  DIVIDE,
  MODULO,
  INTEGER_DIVIDE,
  /** {@code -a}. */
  NEGATE,
  /** {@code +a}. */
  IDENTITY,
  /** {@code ~a}. */
  BIT_NOT,
  /** {@code BINARY a}, or {@code CONVERT(a USING utf8)}. */
  TO_TEXT,
  /** {@code (a, b, ...)}. */
  TUPLE,
  /** {@code [a, b, ...]}. */
  ARRAY,
  /** {@code {a: b, c: d, ...}}. */
  MAP,
  /** {@code a[b]}. */
  ELEMENT,
  /** {@code a.1} or {@code a.name}, with the number or the name as a literal. */
  FIELD,
  /** MySQL's {@code a -> '$.path'}. */
  JSON_VALUE,
  /** MySQL's {@code a ->> '$.path'}. */
  JSON_TEXT,
  /** {@code POSITION(a IN b)}. */
  POSITION,
  /** {@code GROUPING SETS (a, b, ...)}. */
  GROUPING_SETS
}
