package dev.weft.master.ddl;

import dev.weft.block.error.ErrorCode;
import dev.weft.sql.tree.Expression;
import java.util.List;
import java.util.Locale;

/**
 * Judges ClickHouse's settings of a table: all are taken, but for those that would break one of
 * Weft's guarantees.
 */
public final class TableSettings {
  /**
   * @param harmless the values that it may have all the same
   */
  private record Refusal(String names, String harmless, String reason) {}

  private static final List<Refusal> REFUSALS =
      List.of(
          new Refusal(
              "disk|table_disk|storage_policy|refresh_parts_interval|search_orphaned_parts_disks|allow_remote_fs_zero_copy_replication",
              "0|false",
              "Weft chooses where rows are stored"),
          new Refusal(
              "fsync_after_insert|fsync_part_directory|min_\\w+_to_fsync_after_merge",
              "1|true",
              "an acknowledged row must survive a loss of power"),
          new Refusal(
              "non_replicated_deduplication_window",
              "0",
              "it would drop one bucket's share of an INSERT; use insert_deduplication_token"),
          new Refusal(
              "table_readonly|inactive_parts_to_(throw|delay)_insert|dead_blobs_to_(throw|delay)_insert",
              "0|false",
              "a committed INSERT must never fail to be published"),
          new Refusal(
              "min_free_disk_\\w+|temporary_directories_lifetime",
              "",
              "a committed INSERT must never fail to be published"),
          new Refusal(
              "max_suspicious_broken_parts\\w*",
              "",
              "a node must start with a damaged table, and fail only that table"),
          new Refusal(
              "max_bytes_to_merge_at_max_space_in_pool|remove_empty_parts",
              "0|false",
              "a node checks its parts with merges off as it starts"));

  private TableSettings() {}

  /** Refuses such a setting by its name, and any whose value is no constant. */
  public static void check(Expression.Setting setting) {
    String value = plainValue(setting);
    for (Refusal refusal : REFUSALS) {
      if (setting.name().matches(refusal.names())
          && (value.isEmpty() || !value.toLowerCase(Locale.ROOT).matches(refusal.harmless()))) {
        throw setting
            .span()
            .error(
                ErrorCode.NOT_IMPLEMENTED,
                "The table setting "
                    + setting.name()
                    + " cannot be "
                    + setting.value().span().text()
                    + ", since "
                    + refusal.reason());
      }
    }
  }

  static String plainValue(Expression.Setting setting) {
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
