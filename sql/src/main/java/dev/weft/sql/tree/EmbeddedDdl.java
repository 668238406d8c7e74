package dev.weft.sql.tree;

import dev.weft.sql.Span;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * DDL whose whole form matters only on embedded nodes. An attached server gets its text, and is
 * chosen by its {@link Ddl.Opaque} outline.
 */
public sealed interface EmbeddedDdl extends Ddl {
  /**
   * @param adopts whether it is an ATTACH, which takes the table of that name, with its rows, for
   *     the view's own
   * @param refresh null for a view that inserts feed
   * @param target the table after TO
   * @param definition the columns and the engine, either of which may be left out
   * @param empty whether it says EMPTY, and so waits for its first scheduled refresh
   * @param definer null for the session's user
   */
  record CreateMaterializedView(
      Span span,
      Ddl.OnConflict onConflict,
      boolean adopts,
      Expression.Name name,
      @Nullable Refresh refresh,
      Expression.@Nullable Name target,
      TableDefinition definition,
      boolean populate,
      boolean empty,
      @Nullable String definer,
      Statement.Select query)
      implements EmbeddedDdl {
    /** The query as it was written, with its SETTINGS. */
    public String queryText() {
      return (query.clauses().written().isEmpty()
              ? query.span()
              : query.span().through(query.clauses().span()))
          .text();
    }
  }

  /**
   * A REFRESH clause. Its period is a number of months or of seconds.
   *
   * @param aligned true for EVERY, and false for AFTER
   */
  record Refresh(
      Span span,
      boolean aligned,
      long months,
      long seconds,
      long offsetSeconds,
      List<Expression.Name> dependencies,
      boolean append)
      implements Node {}

  /**
   * @param adopts see {@link CreateMaterializedView}
   * @param range the attributes of RANGE(MIN ... MAX ...); or none
   * @param lifetimeSeconds the longest time between two loads; 0 for no limit
   */
  record CreateDictionary(
      Span span,
      Ddl.OnConflict onConflict,
      boolean adopts,
      Expression.Name name,
      List<DictionaryAttribute> attributes,
      List<String> keys,
      DictionaryClause source,
      DictionaryClause layout,
      List<String> range,
      long lifetimeSeconds,
      String comment)
      implements EmbeddedDdl {}

  /**
   * @param missing the value after DEFAULT, for a key that is absent
   * @param expression computes it from the source's columns
   * @param flags such as HIERARCHICAL, in capitals
   */
  record DictionaryAttribute(
      Span span,
      String name,
      TypeName type,
      @Nullable Expression missing,
      @Nullable Expression expression,
      List<String> flags)
      implements Node {}

  /** What stands in SOURCE or LAYOUT. The kind and the parameters' names are in capitals. */
  record DictionaryClause(Span span, String kind, Map<String, String> parameters) implements Node {}

  record CreateFunction(
      Span span, Ddl.OnConflict onConflict, String name, List<String> parameters, Expression body)
      implements EmbeddedDdl {}

  record DropFunction(Span span, boolean ifPresent, String name) implements EmbeddedDdl {}

  /** EXCHANGE TABLES or DICTIONARIES. Each pair swaps its names. */
  record Exchange(Span span, List<Ddl.Renaming> pairs) implements EmbeddedDdl {}

  /**
   * @param type from TYPE to the end; null for an index of the kind that other databases have
   */
  record CreateIndex(
      Span span,
      boolean unique,
      boolean ifAbsent,
      Expression.Name index,
      Expression.Name table,
      List<Expression> keys,
      @Nullable Span type)
      implements EmbeddedDdl {}

  record DropIndex(Span span, boolean ifPresent, Expression.Name index, Expression.Name table)
      implements EmbeddedDdl {}

  /** A CREATE, DROP or TRUNCATE with the word TEMPORARY. */
  record Temporary(Span span, Span keyword, Ddl statement) implements EmbeddedDdl {}
}
