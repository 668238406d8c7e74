package dev.weft.master.ddl;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.SqlFunction;
import dev.weft.plan.outside.Source;
import dev.weft.planner.function.EngineFunctions;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.EmbeddedDdl;
import dev.weft.sql.tree.Expression;
import java.util.Set;
import java.util.function.Supplier;

/**
 * CREATE FUNCTION and DROP FUNCTION. A body is checked as a part of each statement that calls it.
 */
record FunctionStatements(CatalogChanges changes, Supplier<EngineFunctions> builtIn) {
  void create(EmbeddedDdl.CreateFunction statement) {
    String name = ObjectName.checked(statement.name());
    if (builtIn.get().find(name).isPresent()) {
      throw new WeftException(ErrorCode.BAD_ARGUMENTS, "The function " + name + " is built in");
    }
    if (Set.copyOf(statement.parameters()).size() < statement.parameters().size()) {
      throw statement
          .span()
          .error(ErrorCode.BAD_ARGUMENTS, "Two of the function's parameters have one name");
    }
    if (statement
        .body()
        .find(Expression.Call.class)
        .anyMatch(call -> call.name().equals(name) || Source.Kind.named(call.name()).isPresent())) {
      throw statement
          .body()
          .span()
          .error(
              ErrorCode.NOT_IMPLEMENTED,
              "A function cannot call itself, or a table function whose password it would show");
    }
    changes.commit(
        draft -> {
          if (!draft.catalog().functions().containsKey(name)
              || statement.onConflict() == Ddl.OnConflict.REPLACE) {
            draft.put(
                new SqlFunction(name, statement.parameters(), SqlPrinter.sql(statement.body())));
          } else if (statement.onConflict() == Ddl.OnConflict.FAIL) {
            throw new WeftException(
                ErrorCode.BAD_ARGUMENTS, "The function " + name + " already exists");
          }
        });
  }

  void drop(EmbeddedDdl.DropFunction statement) {
    changes.commit(
        draft -> {
          if (!statement.ifPresent()
              && !draft.catalog().functions().containsKey(statement.name())) {
            throw new WeftException(
                ErrorCode.UNKNOWN_FUNCTION, "There is no SQL function " + statement.name());
          }
          draft.removeFunction(statement.name());
        });
  }
}
