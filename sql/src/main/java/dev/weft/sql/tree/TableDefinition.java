package dev.weft.sql.tree;

import com.google.common.collect.FluentIterable;
import dev.weft.sql.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What follows the name in a CREATE TABLE.
 *
 * @param elements what stands in the parentheses; empty without them
 */
public record TableDefinition(Span span, List<TableElement> elements, List<TableClause> clauses)
    implements Node {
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
    return new TableDefinition(span, elements, kept);
  }
}
