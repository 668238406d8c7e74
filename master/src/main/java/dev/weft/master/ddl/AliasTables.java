package dev.weft.master.ddl;

import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Derivation;
import dev.weft.catalog.ObjectName;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.TableClause;
import dev.weft.sql.tree.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The engines whose tables only stand for another table, which here has all the cluster's rows. */
final class AliasTables {
  private AliasTables() {}

  /** Empty for any other engine. */
  static Optional<Derivation.Alias> of(
      TableDefinition definition, ObjectName name, String database) {
    TableClause.Engine engine =
        definition
            .clause(TableClause.Engine.class)
            .filter(found -> found.name().last().matches("Distributed|Buffer|Alias"))
            .orElse(null);
    if (engine == null) {
      return Optional.empty();
    }
    String label = engine.name().last();
    List<Expression> arguments = new ArrayList<>(engine.arguments());
    int first = label.equals("Distributed") ? 1 : 0;
    ObjectName target;
    if (label.equals("Alias") && arguments.size() == 1) {
      target = new ObjectName(name.database(), text(arguments.removeFirst(), database));
    } else if (arguments.size() >= first + 2) {
      String home = text(arguments.remove(first), database);
      target =
          new ObjectName(
              home.isEmpty() ? database : home,
              ObjectName.checked(text(arguments.remove(first), database)));
    } else {
      throw engine
          .span()
          .error(
              ErrorCode.BAD_ARGUMENTS,
              label + " takes " + (first == 1 ? "a cluster, " : "") + "a database and a table");
    }
    if (target.equals(name)) {
      throw engine
          .span()
          .error(ErrorCode.BAD_ARGUMENTS, "A " + label + " table cannot stand for itself");
    }
    return Optional.of(
        new Derivation.Alias(label, target, arguments.stream().map(SqlPrinter::sql).toList()));
  }

  private static String text(Expression argument, String database) {
    return argument instanceof Expression.Call call && call.is("currentDatabase")
        ? database
        : argument
            .string()
            .or(argument::simpleName)
            .orElseThrow(
                () ->
                    argument.span().error(ErrorCode.BAD_ARGUMENTS, "The engine takes a name here"));
  }

  /** The target may be made later, as when a dump is in the order of its names. */
  static void requireSameColumns(Derivation.Alias alias, List<Field> columns, Catalog catalog) {
    ObjectName target = alias.target();
    if (target.taken(catalog)
        && target.view(catalog).isEmpty()
        && !Set.copyOf(target.table(catalog).fields()).equals(Set.copyOf(columns))) {
      throw new WeftException(
          ErrorCode.INCOMPATIBLE_COLUMNS,
          "A " + alias.label() + " table must have exactly the columns of " + target);
    }
  }
}
