package dev.weft.master.ddl;

import com.google.common.collect.Sets;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Dictionary;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Schedule;
import dev.weft.catalog.Table;
import dev.weft.ckbridge.EngineDictionaries;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.plan.outside.Source;
import dev.weft.plan.settings.SessionState;
import dev.weft.planner.outside.OutsideTables;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.EmbeddedDdl;
import dev.weft.sql.tree.Expression;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** CREATE DICTIONARY. The initiator loads the dictionary afterwards. */
record DictionaryStatements(
    CatalogChanges changes,
    TableStatements tables,
    ExpressionChecker confinement,
    EngineDictionaries engine) {
  /** The others read their source for each key, or name a file. */
  private static final Pattern LAYOUTS =
      Pattern.compile(
          "FLAT|(COMPLEX_KEY_)?(HASHED|SPARSE_HASHED|HASHED_ARRAY|RANGE_HASHED)|IP_TRIE|POLYGON(_\\w+)?");

  private static final Pattern WORD = Pattern.compile("[\\w.]+");

  void create(EmbeddedDdl.CreateDictionary statement, SessionState session) {
    ObjectName written = ObjectName.of(statement.name(), session.database());
    statement.attributes().forEach(confinement::check);
    List<Dictionary.Attribute> attributes =
        statement.attributes().stream()
            .map(
                attribute ->
                    new Dictionary.Attribute(
                        attribute.name(),
                        SqlPrinter.sql(attribute.type()),
                        sql(attribute.missing()),
                        sql(attribute.expression()),
                        attribute.flags()))
            .toList();
    Map<String, String> parameters = new HashMap<>(statement.source().parameters());
    Source outside = outside(statement.source(), parameters);
    changes.commit(
        draft -> {
          ObjectName name = written.forCreating(draft.catalog());
          if (outside != null) {
            OutsideTables.requirePrivilege(
                outside.kind(), draft.catalog().accounts().rights(session.login()));
          }
          Dictionary dictionary =
              new Dictionary(
                  session.user(),
                  attributes,
                  keyAndLayout(statement),
                  outside,
                  Map.copyOf(parameters),
                  session.database(),
                  // It counts as loaded now, by its initiator or by a RESTORE.
                  new Schedule(
                      draft.newTableId(),
                      false,
                      0,
                      statement.lifetimeSeconds(),
                      0,
                      List.of(),
                      false,
                      Instant.now().toEpochMilli()),
                  statement.comment());
          ViewStatements.requireNoSource(
              Parser.query(
                  outside == null
                      ? dictionary.query()
                      : "SELECT " + parameters.getOrDefault("WHERE", "1"),
                  Dialect.CLICKHOUSE));
          if (statement.adopts()) {
            Table table = MaterializedViewStatements.plainTable(name, draft.catalog());
            if (!(table.distribution() instanceof Distribution.Broadcast)) {
              throw new WeftException(
                  ErrorCode.BAD_ARGUMENTS, "Only a broadcast table can become a dictionary");
            }
          } else if (TableStatements.goesAhead(statement.onConflict(), name, draft.catalog())) {
            String columns =
                attributes.stream()
                    .map(Dictionary.Attribute::column)
                    .collect(Collectors.joining(", "));
            Table table =
                tables.build(
                    draft,
                    name,
                    Parser.definition(
                        "("
                            + columns
                            + ") ENGINE = MergeTree ORDER BY tuple() SETTINGS distribution = 'broadcast'"),
                    Optional.empty(),
                    session);
            TableStatements.vacate(draft, name, session);
            draft.put(table);
          } else {
            return;
          }
          engine.check(dictionary);
          draft.derive(name, dictionary);
        });
  }

  private static String sql(@Nullable Expression expression) {
    return expression == null ? "" : SqlPrinter.sql(expression);
  }

  private static String keyAndLayout(EmbeddedDdl.CreateDictionary statement) {
    EmbeddedDdl.DictionaryClause layout = statement.layout();
    if (!LAYOUTS.matcher(layout.kind()).matches()) {
      throw layout
          .span()
          .error(
              ErrorCode.NOT_IMPLEMENTED,
              "The layout "
                  + layout.kind()
                  + " is not supported, since every node holds a dictionary whole; use HASHED or COMPLEX_KEY_HASHED");
    }
    StringJoiner parameters = new StringJoiner(" ", "(", ")");
    layout
        .parameters()
        .forEach(
            (name, value) -> {
              if (!WORD.matcher(name + value).matches()) {
                throw layout
                    .span()
                    .error(ErrorCode.BAD_ARGUMENTS, "A layout's parameters are numbers and words");
              }
              parameters.add(
                  name + " " + (value.matches("[\\d.]+") ? value : SqlText.string(value)));
            });
    List<String> range = statement.range().stream().map(SqlText::identifier).toList();
    return "PRIMARY KEY "
        + statement.keys().stream().map(SqlText::identifier).collect(Collectors.joining(", "))
        + "\nLAYOUT("
        + layout.kind()
        + parameters
        + ")"
        + (range.isEmpty()
            ? ""
            : "\nRANGE(MIN " + range.getFirst() + " MAX " + range.getLast() + ")");
  }

  /**
   * Takes the parameters that say where an outside source is, and refuses those of the others that
   * no load would obey.
   */
  private static @Nullable Source outside(
      EmbeddedDdl.DictionaryClause clause, Map<String, String> parameters) {
    UnaryOperator<String> take =
        name ->
            Optional.ofNullable(parameters.remove(name))
                .orElseThrow(
                    () ->
                        clause
                            .span()
                            .error(
                                ErrorCode.BAD_ARGUMENTS,
                                "The source " + clause.kind() + " needs " + name));
    Source source =
        switch (clause.kind()) {
          case "CLICKHOUSE" -> {
            if (parameters.containsKey("TABLE") == parameters.containsKey("QUERY")
                || (parameters.containsKey("QUERY") && parameters.containsKey("WHERE"))) {
              throw clause
                  .span()
                  .error(
                      ErrorCode.BAD_ARGUMENTS,
                      "The source CLICKHOUSE takes either a TABLE with any WHERE, or a QUERY");
            }
            // A server's schema names that server itself so.
            if (parameters.getOrDefault("HOST", "localhost").matches("localhost|127\\.0\\.0\\.1")) {
              parameters.keySet().removeAll(Set.of("HOST", "PORT", "USER", "PASSWORD", "SECURE"));
            }
            yield null;
          }
          case "MYSQL", "POSTGRESQL", "MONGODB" -> {
            Source.Kind kind = Source.Kind.valueOf(clause.kind());
            List<String> arguments =
                new ArrayList<>(
                    List.of(
                        take.apply("HOST") + ":" + take.apply("PORT"),
                        take.apply("DB"),
                        take.apply(kind == Source.Kind.MONGODB ? "COLLECTION" : "TABLE"),
                        take.apply("USER"),
                        take.apply("PASSWORD")));
            if (kind == Source.Kind.POSTGRESQL && parameters.containsKey("SCHEMA")) {
              arguments.add(take.apply("SCHEMA"));
            }
            yield Source.of(kind, arguments);
          }
          case "HTTP" ->
              Source.of(Source.Kind.URL, List.of(take.apply("URL"), take.apply("FORMAT")));
          default ->
              throw clause
                  .span()
                  .error(
                      ErrorCode.NOT_IMPLEMENTED,
                      "The source "
                          + clause.kind()
                          + " is not supported; use CLICKHOUSE, MYSQL, POSTGRESQL, MONGODB or HTTP");
        };
    Sets.difference(
            parameters.keySet(),
            source == null ? Set.of("DB", "TABLE", "QUERY", "WHERE") : Set.of("WHERE"))
        .forEach(
            name -> {
              throw clause
                  .span()
                  .error(
                      ErrorCode.NOT_IMPLEMENTED,
                      "The source " + clause.kind() + " does not take " + name + " here");
            });
    return source;
  }
}
