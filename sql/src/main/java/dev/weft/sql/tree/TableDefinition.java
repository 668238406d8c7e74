package dev.weft.sql.tree;

import com.google.common.collect.FluentIterable;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.mysql.MySqlTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What follows the name in a CREATE TABLE.
 *
 * @param elements what stands in the parentheses; empty without them
 * @param mySql null unless it has anything of MySQL's
 */
public record TableDefinition(
    Span span, List<TableElement> elements, List<TableClause> clauses, @Nullable MySqlTable mySql)
    implements Node {
  public TableDefinition(Span span, List<TableElement> elements, List<TableClause> clauses) {
    this(span, elements, clauses, null);
  }

  public List<TableElement.Column> columns() {
    return FluentIterable.from(elements).filter(TableElement.Column.class).toList();
  }

  public <T extends TableClause> Optional<T> clause(Class<T> type) {
    return clauses.stream().filter(type::isInstance).map(type::cast).findFirst();
  }

  public Optional<TableClause.Key> key(TableClause.Key.Kind kind) {
    return FluentIterable.from(clauses).filter(TableClause.Key.class).stream()
        .filter(key -> key.kind() == kind)
        .findFirst();
  }

  public List<Expression.Setting> settings() {
    return FluentIterable.from(clauses)
        .filter(TableClause.Settings.class)
        .transformAndConcat(TableClause.Settings::settings)
        .toList();
  }

  /** The same, without the settings of these names. */
  public TableDefinition without(Set<String> settings) {
    List<TableClause> kept = new ArrayList<>();
    for (TableClause clause : clauses) {
      if (clause instanceof TableClause.Settings(Span where, List<Expression.Setting> all)) {
        List<Expression.Setting> others =
            all.stream().filter(setting -> !settings.contains(setting.name())).toList();
        if (!others.isEmpty()) {
          kept.add(new TableClause.Settings(where, others));
        }
      } else {
        kept.add(clause);
      }
    }
    return new TableDefinition(span, elements, kept, mySql);
  }

  /**
   * The same, with these settings in place of any of their names. The values are ClickHouse's SQL,
   * and it must have a SETTINGS clause.
   */
  public TableDefinition with(Map<String, String> settings) {
    List<Expression.Setting> all = new ArrayList<>(without(settings.keySet()).settings());
    settings.forEach(
        (name, value) -> {
          Span text = Span.of(name + " = " + value, Dialect.CLICKHOUSE);
          all.add(new Expression.Setting(text, name, new Expression.Parameter(text)));
        });
    return new TableDefinition(
        span,
        elements,
        clauses.stream()
            .map(
                clause ->
                    clause instanceof TableClause.Settings own
                        ? new TableClause.Settings(own.span(), all)
                        : clause)
            .toList(),
        mySql);
  }
}
