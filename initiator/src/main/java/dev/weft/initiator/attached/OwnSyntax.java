package dev.weft.initiator.attached;

import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.TableClause;
import dev.weft.sql.tree.TableDefinition;
import java.util.stream.Stream;

/** Tells the DDL that only Weft knows from that which an attached server gets as it is. */
final class OwnSyntax {
  private OwnSyntax() {}

  static boolean isIn(Ddl statement) {
    return switch (statement) {
      case Ddl.CreateTable create -> distributes(create.definition());
      case Ddl.Analyze _, Ddl.ChangeResourceGroup _ -> true;
      default -> false;
    };
  }

  /** ClickHouse's queues have a setting {@code buckets} of their own. */
  private static boolean distributes(TableDefinition definition) {
    return definition
            .clause(TableClause.Engine.class)
            .filter(engine -> engine.name().last().endsWith("Queue"))
            .isEmpty()
        && definition.settings().stream()
            .anyMatch(
                setting ->
                    setting.name().equals("distribution") || setting.name().equals("buckets"));
  }

  /** The tables and views that it changes. */
  static Stream<Expression.Name> targets(Ddl statement) {
    return switch (statement) {
      case Ddl.Drop drop when drop.kind() != Ddl.ObjectKind.DATABASE -> drop.names().stream();
      case Ddl.Rename rename -> rename.renamings().stream().map(Ddl.Renaming::from);
      case Ddl.Alter alter -> Stream.of(alter.table());
      case Ddl.Mutation mutation -> Stream.of(mutation.table());
      case Ddl.Truncate truncate -> Stream.of(truncate.table());
      case Ddl.Optimize optimize -> Stream.of(optimize.table());
      default -> Stream.empty();
    };
  }
}
