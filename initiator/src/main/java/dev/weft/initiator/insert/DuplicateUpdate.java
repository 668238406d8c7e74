package dev.weft.initiator.insert;

import dev.weft.block.Block;
import dev.weft.block.error.ErrorCode;
import dev.weft.catalog.TableColumn;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.OnDuplicate;
import dev.weft.sql.tree.Query;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An INSERT's ON DUPLICATE KEY UPDATE.
 *
 * @param assignments see {@link DuplicateRules#update}; null if it has no such clause
 * @param remembersId whether it has {@code id = LAST_INSERT_ID(id)}, by which a client learns the
 *     AUTO_INCREMENT value of the row that it met
 */
record DuplicateUpdate(@Nullable BinaryOperator<Block> assignments, boolean remembersId) {
  static DuplicateUpdate of(InsertContext context, OnDuplicate onDuplicate) {
    if (!onDuplicate.updates()) {
      return new DuplicateUpdate(null, false);
    }
    String numbered = context.table().autoIncrementColumn().map(TableColumn::name).orElse("");
    TextEdits edits = new TextEdits();
    for (Ddl.ColumnValue each :
        Parser.update(onDuplicate.update(), context.session().settings().get(Settings.SQL_DIALECT))
            .assignments()) {
      each.find(Query.class)
          .forEach(
              query -> {
                throw query
                    .span()
                    .error(
                        ErrorCode.NOT_IMPLEMENTED,
                        "A subquery in ON DUPLICATE KEY UPDATE is not supported");
              });
      if (each.value() instanceof Expression.Call call
          && call.name().equalsIgnoreCase("last_insert_id")
          && call.arguments().size() == 1
          && call.arguments().getFirst() instanceof Expression.Name name
          && name.last().equalsIgnoreCase(numbered)
          && each.column().equalsIgnoreCase(numbered)) {
        edits.replace(call.span(), name.span().text());
      }
    }
    String update = edits.applyTo(onDuplicate.update());
    BinaryOperator<Block> assignments = RowAssignments.of(context, update);
    return new DuplicateUpdate(
        (stored, given) -> {
          context.cancellation().check();
          return assignments.apply(stored, given);
        },
        !update.equals(onDuplicate.update()));
  }
}
