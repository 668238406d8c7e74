package dev.weft.sql.tree;

import dev.weft.block.error.ErrorCode;
import dev.weft.sql.RawBytes;
import dev.weft.sql.Span;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An expression in any dialect. */
public sealed interface Expression extends Node {
  /** What stands inside any parentheses and aliases. */
  default Expression bare() {
    return switch (this) {
      case Parenthesized parenthesized -> parenthesized.inner().bare();
      case Aliased aliased -> aliased.value().bare();
      default -> this;
    };
  }

  /** The value of a string literal. */
  default Optional<String> string() {
    return this instanceof Literal literal && literal.kind() == Literal.Kind.STRING
        ? Optional.of(literal.text())
        : Optional.empty();
  }

  /** The name, if this is nothing but an unqualified one. */
  default Optional<String> simpleName() {
    return this instanceof Name name && name.parts().size() == 1
        ? Optional.of(name.last())
        : Optional.empty();
  }

  /**
   * @param text a number with any minus sign, a string's value in the form of {@link RawBytes}, or
   *     the keyword in capitals
   */
  record Literal(Span span, Kind kind, String text) implements Expression {
    public enum Kind {
      NUMBER,
      STRING,
      BOOLEAN,
      NULL
    }

    public byte[] bytes() {
      return RawBytes.encode(text);
    }
  }

  /**
   * A string after a word, such as {@code DATE '2024-01-31'}, {@code x'4A'} or {@code _binary 'a'}.
   * The prefix is in capitals.
   */
  record PrefixedString(Span span, String prefix, Literal value) implements Expression {}

  /** The name of a column, a table or any other object, with the names that qualify it. */
  record Name(Span span, List<String> parts) implements Expression, TableExpression.Source {
    public String last() {
      return parts.getLast();
    }

    /** With dots between its parts, as a column of a Nested is named. */
    public String dotted() {
      return String.join(".", parts);
    }

    /** The database of a table's name. */
    public String databaseOr(String current) {
      return parts.size() > 1 ? parts.getFirst() : current;
    }
  }

  /**
   * {@code *}, {@code table.*} or {@code COLUMNS(...)}.
   *
   * @param columns the arguments of COLUMNS; empty for an asterisk
   */
  record Star(
      Span span, @Nullable Name table, List<Expression> columns, List<Transformer> transformers)
      implements Expression {}

  /** APPLY, EXCEPT or REPLACE after a {@link Star}, or LIKE or ILIKE in its place. */
  record Transformer(Span span, String keyword, List<Expression> operands) implements Node {}

  /** {@code @name} or {@code @@name}, or {@code @name := assigned}. */
  record Variable(Span span, String name, @Nullable Expression assigned) implements Expression {}

  /** {@code {name:Type}}, which is given a value later. */
  record Parameter(Span span) implements Expression {}

  record Parenthesized(Span span, Expression inner) implements Expression {}

  record Aliased(Span span, Expression value, String alias) implements Expression {}

  /**
   * An operator. A negated test, such as NOT LIKE, is {@link Operator#NOT} over the plain one.
   *
   * @param position the offset that errors point to
   */
  record Operation(Span span, Operator operator, int position, List<Expression> operands)
      implements Expression {}

  /** {@code value > ALL (query)}, or the same with ANY. */
  record Quantified(
      Span span, Operator comparison, int position, boolean all, Expression value, Query query)
      implements Expression {}

  /** A query in parentheses, or one that is a table function's argument. */
  record Subquery(Span span, Query query) implements Expression, TableExpression.Source {}

  record Exists(Span span, Query query) implements Expression {}

  /**
   * @param branches each WHEN, followed by its THEN
   */
  record Case(
      Span span,
      @Nullable Expression subject,
      List<Expression> branches,
      @Nullable Expression otherwise)
      implements Expression {}

  /**
   * A cast to a type that is not in quotes. With quotes it is a {@link Call} of CAST, as it is to
   * ClickHouse.
   */
  record Cast(Span span, int position, Expression value, TypeName type) implements Expression {}

  record Collate(Span span, Expression value, Name collation) implements Expression {}

  /**
   * @param unit null if the amount is a string that has it, as in {@code INTERVAL '1 day'}
   */
  record Interval(Span span, Expression amount, @Nullable Name unit) implements Expression {}

  record Extract(Span span, Name field, Expression value) implements Expression {}

  /**
   * @param side LEADING, TRAILING or BOTH
   */
  record Trim(Span span, String side, Expression value, @Nullable Expression characters)
      implements Expression {}

  /** One of ODBC's escapes, such as {@code {d '2024-01-31'}}. */
  record Escape(Span span, String kind, Expression value) implements Expression {}

  record Lambda(Span span, List<String> parameters, Expression body) implements Expression {}

  /**
   * A call of a function, an aggregate or a table function.
   *
   * @param parameters the first list of {@code quantile(0.9)(x)}
   * @param order an ORDER BY inside the parentheses
   * @param separator that of GROUP_CONCAT
   */
  record Call(
      Span span,
      String name,
      List<Expression> parameters,
      List<Expression> arguments,
      boolean distinct,
      boolean ignoreNulls,
      List<OrderItem> order,
      @Nullable Literal separator)
      implements Expression, TableExpression.Source {
    public Call(Span span, String name, List<Expression> arguments) {
      this(span, name, List.of(), arguments, false, false, List.of(), null);
    }

    public boolean is(String function) {
      return name.equalsIgnoreCase(function);
    }
  }

  record WithinGroup(Span span, Call call, OrderItem key) implements Expression {}

  /** An aggregate with FILTER (WHERE condition). */
  record Filtered(Span span, Expression call, Expression condition) implements Expression {}

  record Over(Span span, Expression call, Window window) implements Expression {}

  /** A SETTINGS clause. It is an expression since a table function takes one as an argument. */
  record SettingsClause(Span span, List<Setting> settings) implements Expression {}

  record Setting(Span span, String name, Expression value) implements Node {
    /** The text of a value that is a number, a string or a word. */
    public Optional<String> constant() {
      return value instanceof Literal literal
          ? Optional.of(
              literal.kind() == Literal.Kind.NUMBER || literal.kind() == Literal.Kind.STRING
                  ? literal.text()
                  : literal.span().text())
          : value.simpleName();
    }

    public String requireConstant() {
      return constant()
          .orElseThrow(
              () ->
                  value
                      .span()
                      .error(
                          ErrorCode.SYNTAX_ERROR,
                          "Syntax error: expected a number, a string or a word as the value of "
                              + name));
    }
  }
}
