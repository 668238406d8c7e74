package dev.weft.master.ddl;

import dev.weft.block.error.ErrorCode;
import dev.weft.catalog.Table;
import dev.weft.sql.printer.DdlPrinter;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.TableClause;
import dev.weft.sql.tree.TableDefinition;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What follows the name in a CREATE TABLE, with Weft's two settings lifted out, and its engine and
 * other settings vetted.
 */
public record TableClauses(
    String forClickHouse,
    Optional<String> distribution,
    Optional<String> buckets,
    boolean namesEngine) {

  public static final Set<String> OWN_SETTINGS = Set.of("distribution", "buckets");

  static TableClauses of(TableDefinition definition) {
    definition.find(TableClause.Engine.class).forEach(engine -> checkEngine(engine.name()));
    definition.settings().forEach(TableSettings::check);
    Map<String, String> own = ownSettings(definition);
    return new TableClauses(
        DdlPrinter.FOR_CLICKHOUSE.print(definition.without(OWN_SETTINGS)),
        Optional.ofNullable(own.get("distribution")),
        Optional.ofNullable(own.get("buckets")),
        definition.clause(TableClause.Engine.class).isPresent());
  }

  /** The values of those of {@link #OWN_SETTINGS} that a definition gives. */
  public static Map<String, String> ownSettings(TableDefinition definition) {
    Map<String, String> own = new HashMap<>();
    for (Expression.Setting setting : definition.settings()) {
      if (OWN_SETTINGS.contains(setting.name())
          && own.put(setting.name(), TableSettings.plainValue(setting)) != null) {
        throw setting
            .span()
            .error(ErrorCode.BAD_ARGUMENTS, "The setting " + setting.name() + " is given twice");
      }
    }
    return own;
  }

  private static void checkEngine(Expression.Name engine) {
    if (!Table.ENGINES.contains(engine.last())) {
      throw engine
          .span()
          .error(
              ErrorCode.NOT_IMPLEMENTED,
              "The table engine "
                  + engine.last()
                  + " is not supported; use one of "
                  + String.join(", ", Table.ENGINES)
                  + ", Memory, Log, Null, Distributed, or an outside source, such as MySQL or S3");
    }
  }
}
