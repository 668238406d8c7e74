package dev.weft.initiator.session;

import dev.weft.block.type.SqlText;
import dev.weft.initiator.engine.OwnEngine;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import dev.weft.sql.tree.TableExpression;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Adds Weft's own settings to a plain query of {@code system.settings}, since drivers refuse to
 * send a setting that is not listed there.
 */
final class SettingsListing {
  /** The first year whose releases all have {@code * REPLACE}. */
  private static final int FIRST_YEAR = 21;

  private SettingsListing() {}

  /** The statement's text with the table replaced, if it is such a query. */
  static Optional<String> rewrite(
      String sql, Statement statement, Settings settings, Supplier<OwnEngine.Identity> engine) {
    if (!(statement instanceof Statement.Select select)
        || select.isExplain()
        || settings.meanStandard()) {
      return Optional.empty();
    }
    return select
        .query()
        .outermost()
        .flatMap(
            part ->
                part instanceof Query.Select one
                        && one.from() instanceof TableExpression.Item item
                        && item.source() instanceof Expression.Name name
                        && name.parts().equals(List.of("system", "settings"))
                        && !item.merged()
                    ? Stream.of(item)
                    : Stream.empty())
        .findFirst()
        .filter(
            _ ->
                select.find(Expression.Name.class).noneMatch(name -> name.parts().size() > 2)
                    && Integer.parseInt(engine.get().version().replaceFirst("\\..*", ""))
                        >= FIRST_YEAR)
        .map(
            item -> {
              TextEdits edits = new TextEdits();
              edits.replace(
                  item.source().span(),
                  table(settings) + (item.alias() == null ? " AS `settings`" : ""));
              return edits.applyTo(sql);
            });
  }

  /** A row of ClickHouse's lends its other columns, which differ from release to release. */
  private static String table(Settings settings) {
    String rows =
        Settings.DECLARED.stream()
            .filter(setting -> Settings.unknownToClickHouse(setting.name()))
            .map(
                setting ->
                    Stream.of(
                            setting.name(),
                            settings.text(setting),
                            settings.changed().containsKey(setting.name()) ? "1" : "0",
                            setting.documentation(),
                            setting.defaultText())
                        .map(SqlText::string)
                        .collect(Collectors.joining(", ", "(", ")")))
            .collect(Collectors.joining(", "));
    return "(SELECT * FROM system.settings UNION ALL SELECT * REPLACE (weft.1 AS name, weft.2 AS value, toUInt8(weft.3) AS changed, weft.4 AS description, weft.5 AS `default`, toUInt8(0) AS readonly, 'String' AS type)"
        + " FROM (SELECT * FROM system.settings WHERE name = 'readonly') ARRAY JOIN ["
        + rows
        + "] AS weft)";
  }
}
