package dev.weft.ckbridge;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.plan.trust.Login;
import java.util.List;
import java.util.Map;

/**
 * The context of a statement: its id, user, database, settings and temporary tables.
 *
 * @param queryId the id for {@link Engine#cancel}; many calls may share one
 * @param database the current one; or empty for the engine's default
 * @param settings ClickHouse's, for this call only
 * @param tables small tables that only this call sees
 */
public record EngineCall(
    String queryId,
    Login login,
    String database,
    Map<String, String> settings,
    List<TemporaryTable> tables) {
  /** For SQL that names the database of each table. */
  public EngineCall(
      String queryId, Login login, Map<String, String> settings, List<TemporaryTable> tables) {
    this(queryId, login, "", settings, tables);
  }

  /**
   * @param fields none to have the engine find them
   * @param engine as it follows {@code ENGINE =}
   */
  public record TemporaryTable(String name, List<Field> fields, List<Block> blocks, String engine) {
    public TemporaryTable(String name, List<Field> fields, List<Block> blocks) {
      this(name, fields, blocks, "Memory");
    }
  }

  /** A call that Weft makes for itself. */
  public static EngineCall internal() {
    return as(Login.DEFAULT);
  }

  public static EngineCall as(Login login) {
    return new EngineCall("internal", login, Map.of(), List.of());
  }
}
