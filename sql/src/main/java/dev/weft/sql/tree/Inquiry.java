package dev.weft.sql.tree;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.Span;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a SHOW, a DESCRIBE or an EXISTS asks. */
public sealed interface Inquiry extends Node {
  /**
   * A SHOW of many things.
   *
   * @param table the table whose columns or indexes are asked for
   */
  record Listing(
      Span span,
      Subject subject,
      boolean full,
      Expression.@Nullable Name table,
      Expression.@Nullable Name database,
      Filter filter)
      implements Inquiry {
    public boolean isOfVariables() {
      return subject == Subject.VARIABLES || subject == Subject.GLOBAL_VARIABLES;
    }
  }

  enum Subject {
    DATABASES,
    TABLES,
    COLUMNS,
    INDEXES,
    VARIABLES,
    GLOBAL_VARIABLES,
    STATUS,
    TABLE_STATUS,
    TRIGGERS,
    EVENTS,
    ROUTINES,
    ENGINES,
    CHARACTER_SETS,
    COLLATIONS,
    PLUGINS,
    PRIVILEGES
  }

  /**
   * What narrows a listing.
   *
   * @param like a pattern for the first column
   * @param anyCase whether it follows ILIKE
   */
  record Filter(
      Span span,
      @Nullable String like,
      boolean negated,
      boolean anyCase,
      @Nullable Expression where,
      @Nullable Expression limit)
      implements Node {}

  record CreateDatabase(Span span, Expression.Name name, boolean ifAbsent) implements Inquiry {}

  /** Of a table or a view. */
  record CreateTable(Span span, Expression.Name name) implements Inquiry {}

  /**
   * @param pattern MySQL's LIKE pattern for the columns
   */
  record Describe(Span span, TableExpression.Item target, String pattern) implements Inquiry {}

  /**
   * @param kind a view counts as a table too
   */
  record Exists(Span span, Ddl.ObjectKind kind, Expression.Name name) implements Inquiry {}

  /**
   * @param account null for the session's user
   */
  record Grants(Span span, @Nullable String account) implements Inquiry {}

  /** SHOW USERS or SHOW ROLES. */
  record Accounts(Span span, boolean roles) implements Inquiry {}

  record ResourceGroups(Span span) implements Inquiry {}

  /**
   * One that only ClickHouse answers.
   *
   * @param subject its word after SHOW, in capitals
   * @param names the words after that
   */
  record Other(Span span, String subject, List<Expression.Name> names, Filter filter)
      implements Inquiry {
    public WeftException refusal() {
      return span.error(ErrorCode.NOT_IMPLEMENTED, "SHOW " + subject + " is not supported");
    }
  }

  /** See {@link Query.Opaque}. */
  record Opaque(Span span, WeftException refusal) implements Inquiry {}
}
