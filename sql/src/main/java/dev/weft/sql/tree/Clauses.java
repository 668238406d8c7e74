package dev.weft.sql.tree;

import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The SETTINGS and FORMAT clauses that end a statement.
 *
 * @param written the SETTINGS clauses
 * @param hinted the settings that an optimizer hint asks for
 */
public record Clauses(
    Span span,
    List<Expression.SettingsClause> written,
    Map<String, String> hinted,
    @Nullable String format)
    implements Node {
  public static final Clauses NONE =
      new Clauses(Span.of("", Dialect.CLICKHOUSE), List.of(), Map.of(), null);

  /** Each setting's value as text. It is an error if one is no constant. */
  public Map<String, String> settings() {
    if (written.isEmpty()) {
      return hinted;
    }
    Map<String, String> settings = new HashMap<>(hinted);
    written.forEach(
        clause ->
            clause
                .settings()
                .forEach(setting -> settings.put(setting.name(), setting.requireConstant())));
    return settings;
  }
}
