package dev.weft.catalog;

import dev.weft.sql.Dialect;
import dev.weft.sql.text.Scripts;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One copy-on-write change of a table: the buckets of {@code toId} are an altered copy of those of
 * {@code fromId}. The old buckets stay until the new ones are complete, so the change is applied
 * exactly once even if a node crashes, and a query sees all of it or none.
 *
 * @param originId the table's {@link Table#origin}
 * @param fromDefinition the table's definition under {@code fromId}, for a node that takes over an
 *     unaltered bucket
 * @param commands ClickHouse's SQL, as it follows {@code ALTER TABLE name}
 * @param rehearsal the id of the prepared change, which names the altered copies that nodes made
 *     before the commit; or null. The field's name is part of the stored format
 * @param amendments those of the table under {@code fromId}, for a node that has missed some
 */
public record Alteration(
    long originId,
    long fromId,
    long toId,
    String fromDefinition,
    String commands,
    @Nullable String rehearsal,
    List<String> amendments) {
  /** Format 1 has no amendments. */
  public Alteration {
    amendments = Objects.requireNonNullElse(amendments, List.of());
  }

  /**
   * The commands for each ALTER TABLE that carries out a change. A change that only checks the rows
   * has none.
   */
  public static List<String> steps(String commands) {
    return commands.isEmpty() ? List.of() : Scripts.split(commands, Dialect.CLICKHOUSE);
  }
}
