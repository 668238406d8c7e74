package dev.weft.master.ddl;

import com.google.common.collect.Sets;
import dev.weft.block.error.ErrorCode;
import dev.weft.catalog.Names;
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

  /** Others name disks and servers, or would change how inserts are published. */
  private static final Set<String> ENGINE_SETTINGS =
      Set.of(
          "allow_experimental_reverse_key",
          "allow_floating_point_partition_key",
          "allow_nullable_key",
          "allow_suspicious_indices",
          "deduplicate_merge_projection_mode",
          "index_granularity",
          "index_granularity_bytes",
          "max_compress_block_size",
          "max_parts_in_total",
          "merge_with_ttl_timeout",
          "min_age_to_force_merge_seconds",
          "min_bytes_for_wide_part",
          "min_compress_block_size",
          "min_rows_for_wide_part",
          "old_parts_lifetime",
          "parts_to_delay_insert",
          "parts_to_throw_insert",
          "ratio_of_defaults_for_sparse_serialization",
          "ttl_only_drop_parts");

  public static final Set<String> OWN_SETTINGS = Set.of("distribution", "buckets");

  static TableClauses of(TableDefinition definition) {
    definition.find(TableClause.Engine.class).forEach(engine -> checkEngine(engine.name()));
    definition.settings().forEach(TableClauses::checkSetting);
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
          && own.put(setting.name(), plainValue(setting)) != null) {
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
                  + ", or an outside source, such as MySQL or S3");
    }
  }

  static void checkSetting(Expression.Setting setting) {
    Set<String> known = Sets.union(ENGINE_SETTINGS, OWN_SETTINGS);
    if (!known.contains(setting.name())) {
      throw setting
          .span()
          .error(
              ErrorCode.UNKNOWN_SETTING,
              "The table setting "
                  + setting.name()
                  + " is not supported"
                  + Names.suggestion(setting.name(), known));
    }
    var _ = plainValue(setting);
  }

  private static String plainValue(Expression.Setting setting) {
    return setting
        .constant()
        .orElseThrow(
            () ->
                setting
                    .span()
                    .error(
                        ErrorCode.SYNTAX_ERROR,
                        "Syntax error: expected a setting with a plain value, as in distribution = 'hash(id)'"));
  }
}
