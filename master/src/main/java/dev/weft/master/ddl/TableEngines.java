package dev.weft.master.ddl;

import dev.weft.block.error.ErrorCode;
import dev.weft.catalog.StorageKind;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableText;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.TableClause;
import dev.weft.sql.tree.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Rewrites a table's definition from an engine that buckets cannot have to the one that stands in
 * for it.
 */
final class TableEngines {
  private static final Pattern REPLICATED = Pattern.compile("(?:Replicated|Shared)(\\w*MergeTree)");

  /** Any other macro in a Keeper path gives each shard a table of its own. */
  private static final Pattern OF_SHARD = Pattern.compile("\\{(?!database}|table})");

  private TableEngines() {}

  /** The engine that {@link Table#engine} is to keep, where the definition will name another. */
  static Optional<String> standIn(TableDefinition definition) {
    return definition
        .clause(TableClause.Engine.class)
        .map(engine -> engine.name().last())
        .filter(TableText::isStandIn);
  }

  static TableDefinition translate(
      TableDefinition written, Settings settings, StorageKind storage) {
    boolean defaultPolicy =
        written.settings().stream()
            .anyMatch(
                setting ->
                    setting.name().equals("storage_policy")
                        && setting.constant().equals(Optional.of("default")));
    TableDefinition definition =
        defaultPolicy ? written.without(Set.of("storage_policy")) : written;
    TableClause.Engine engine = definition.clause(TableClause.Engine.class).orElse(null);
    if (engine == null) {
      return definition;
    }
    String name = engine.name().last();
    Map<String, String> own = TableClauses.ownSettings(definition);
    if (TableText.isStandIn(name) && engine.arguments().isEmpty()) {
      // One bucket keeps the rows in the order of their inserts, as those engines do.
      return replace(
          definition,
          "ENGINE = MergeTree"
              + (definition.key(TableClause.Key.Kind.ORDER).isEmpty() ? " ORDER BY tuple()" : ""),
          own.isEmpty() ? "buckets = 1" : "");
    }
    Matcher replicated = REPLICATED.matcher(name);
    if (replicated.matches()) {
      List<Expression> arguments = engine.arguments();
      Optional<String> path = arguments.stream().findFirst().flatMap(Expression::string);
      boolean everywhere =
          own.isEmpty()
              ? path.filter(OF_SHARD.asPredicate().negate()).isPresent()
              : Distributions.isBroadcast(own.getOrDefault("distribution", ""));
      if (!everywhere && !storage.allowsTakeover() && !settings.get(Settings.SINGLE_COPY)) {
        throw engine
            .name()
            .span()
            .error(
                ErrorCode.NOT_IMPLEMENTED,
                name
                    + " asks for several copies of each row, and without an object store Weft keeps one. Use distribution = 'broadcast' for a small table, or SET mpp_allow_single_copy = 1");
      }
      String plain =
          call(
              replicated.group(1),
              arguments.stream().dropWhile(argument -> argument.string().isPresent()).toList());
      return translate(
          replace(
              definition, plain, everywhere && own.isEmpty() ? "distribution = 'broadcast'" : ""),
          settings,
          storage);
    }
    return Table.ENGINES.contains(name)
            && settings.isOn("allow_deprecated_syntax_for_merge_tree")
            && definition.key(TableClause.Key.Kind.ORDER).isEmpty()
        ? modernized(definition, engine)
        : definition;
  }

  /**
   * From {@code MergeTree(date[, sampling key], sorting key, granularity[, the engine's own
   * arguments])}.
   */
  private static TableDefinition modernized(TableDefinition definition, TableClause.Engine engine) {
    List<Expression> arguments = engine.arguments();
    int granularity =
        IntStream.range(2, Math.min(4, arguments.size()))
            .filter(index -> arguments.get(index) instanceof Expression.Literal)
            .findFirst()
            .orElse(0);
    if (granularity == 0) {
      return definition;
    }
    List<String> texts = arguments.stream().map(SqlPrinter::sql).toList();
    return replace(
        definition,
        call(engine.name().last(), arguments.subList(granularity + 1, arguments.size()))
            + " PARTITION BY toYYYYMM("
            + texts.getFirst()
            + ") ORDER BY "
            + texts.get(granularity - 1)
            + (granularity == 3 ? " SAMPLE BY " + texts.get(1) : ""),
        "index_granularity = " + texts.get(granularity));
  }

  private static String call(String engine, List<Expression> arguments) {
    return arguments.stream()
        .map(SqlPrinter::sql)
        .collect(Collectors.joining(", ", "ENGINE = " + engine + "(", ")"));
  }

  /** With other clauses in the engine's place, and one more setting unless that is empty. */
  private static TableDefinition replace(
      TableDefinition definition, String engine, String setting) {
    List<TableClause> clauses = new ArrayList<>(Parser.definition(engine).clauses());
    definition.clauses().stream()
        .filter(clause -> clause instanceof TableClause.Key || clause instanceof TableClause.Ttl)
        .forEach(clauses::add);
    List<Expression.Setting> settings = new ArrayList<>(definition.settings());
    if (!setting.isEmpty()) {
      settings.addAll(Parser.definition("SETTINGS " + setting).settings());
    }
    if (!settings.isEmpty()) {
      clauses.add(new TableClause.Settings(definition.span(), settings));
    }
    definition.clause(TableClause.Comment.class).ifPresent(clauses::add);
    return new TableDefinition(definition.span(), definition.elements(), clauses);
  }
}
