package dev.weft.ckbridge;

import dev.weft.block.Block;
import dev.weft.block.Field;
import java.util.List;
import java.util.Map;

/**
 * On whose behalf, and how, a statement runs.
 *
 * @param queryId what {@link Engine#cancel} knows it by; many calls may share one
 * @param settings ClickHouse's, for this call only
 * @param tables small tables that only this call sees
 */
public record EngineCall(
    String queryId, String user, Map<String, String> settings, List<TemporaryTable> tables) {
  public record TemporaryTable(String name, List<Field> fields, List<Block> blocks) {}

  /** A call that Weft makes for itself. */
  public static EngineCall internal() {
    return new EngineCall("internal", "default", Map.of(), List.of());
  }
}
