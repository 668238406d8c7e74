package dev.weft.master.ddl;

import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.View;
import dev.weft.catalog.store.CatalogDraft;
import dev.weft.plan.outside.Source;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.TableElement;
import dev.weft.sql.tree.TableExpression;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** CREATE VIEW. */
public record ViewStatements(Consumer<Consumer<CatalogDraft>> committer, ViewColumns columns) {
  public void create(Ddl.CreateView statement, SessionState session) {
    ObjectName written = ObjectName.of(statement.name(), session.database());
    Query query = statement.query();
    requireNoSource(query);
    SessionState onStages = session.with(Settings.USE_MPP_ENGINE, "1");
    committer.accept(
        draft -> {
          Catalog catalog = draft.catalog();
          ObjectName name = written.forCreating(catalog);
          if (!TableStatements.goesAhead(statement.onConflict(), name, catalog)) {
            return;
          }
          if (catalog.database(name.database()).tables().containsKey(name.name())) {
            throw new WeftException(
                ErrorCode.TABLE_ALREADY_EXISTS, name + " is a table, and a view cannot replace it");
          }
          // Planned without the view that it replaces, it cannot come to read itself.
          draft.remove(name.database(), name.name());
          // A parameterized view has no columns until it is called.
          List<Field> fields =
              query.find(Expression.Parameter.class).findAny().isPresent()
                  ? List.of()
                  : columns.of(query, onStages, draft.catalog());
          Dialect dialect = session.settings().get(Settings.SQL_DIALECT);
          // A dump puts the query in a comment that MySQL runs, and may end that anywhere.
          String sql =
              query.span().inVersionedComment()
                  ? new SqlPrinter(dialect).print(query.span())
                  : query.span().text();
          if (!statement.declared().isEmpty()) {
            String cast = cast(statement);
            List<Field> declared =
                columns.of(Parser.select(cast, dialect).query(), onStages, draft.catalog());
            sql = declared.equals(fields) ? sql : cast;
            fields = declared;
          }
          draft.put(
              name.database(),
              new View(
                  name.name(),
                  named(fields, statement.columns()),
                  sql,
                  dialect,
                  session.database()));
        });
  }

  /** The query that gives a view's declared columns. */
  private static String cast(Ddl.CreateView statement) {
    List<String> values = new ArrayList<>();
    for (TableElement.Column column : statement.declared()) {
      if (column.type() == null || !column.attributes().isEmpty()) {
        throw column
            .span()
            .error(
                ErrorCode.NOT_IMPLEMENTED,
                "A view's column takes a name and a type, and nothing else");
      }
      String name = SqlText.identifier(column.name().dotted());
      values.add("CAST(" + name + " AS " + column.type().span().text() + ") AS " + name);
    }
    return "SELECT "
        + String.join(", ", values)
        + " FROM ("
        + statement.query().span().text()
        + ")";
  }

  private static List<Field> named(List<Field> fields, List<String> names) {
    if (!names.isEmpty() && names.size() != fields.size()) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The view names %d columns, and its query has %d".formatted(names.size(), fields.size()));
    }
    Map<String, Field> columns = new LinkedHashMap<>();
    for (Field field : fields) {
      String name = names.isEmpty() ? field.name() : names.get(columns.size());
      if (columns.put(name, new Field(name, field.type())) != null) {
        throw new WeftException(
            ErrorCode.AMBIGUOUS_IDENTIFIER,
            "The view has two columns named " + name + "; give one an alias");
      }
    }
    return List.copyOf(columns.values());
  }

  static void requireNoSource(Query query) {
    if (query
        .find(TableExpression.Item.class)
        .anyMatch(
            item ->
                item.source() instanceof Expression.Call call
                    && Source.Kind.named(call.name()).isPresent())) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "A view cannot call a table function, whose password it would show; declare a table with that engine");
    }
  }
}
