package dev.weft.initiator.attached;

import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.TableClause;
import dev.weft.sql.tree.TableDefinition;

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
}
