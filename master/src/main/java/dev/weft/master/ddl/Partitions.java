package dev.weft.master.ddl;

import com.google.common.collect.Streams;
import dev.weft.block.error.ErrorCode;
import dev.weft.catalog.Table;
import dev.weft.plan.message.TableChange;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.AlterCommand;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Operator;
import dev.weft.sql.tree.OrderItem;
import dev.weft.sql.tree.TableClause;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns the partitions that an ALTER TABLE names into conditions on rows. */
final class Partitions {
  private Partitions() {}

  /** The statement as a mutation, if it only drops partitions. */
  static Optional<TableChange.Mutation> dropping(Table table, Ddl.Alter statement) {
    List<String> conditions =
        statement.commands().stream()
            .flatMap(
                command ->
                    command instanceof AlterCommand.DropPartition drop
                        ? condition(table, drop.partition()).stream()
                        : Stream.empty())
            .toList();
    return conditions.size() == statement.commands().size()
        ? Optional.of(dropping(String.join(" OR ", conditions)))
        : Optional.empty();
  }

  static TableChange.Mutation dropping(String condition) {
    return new TableChange.Mutation(
        TableChange.Mutation.Kind.DROP_PARTITION, condition, List.of(), List.of());
  }

  /**
   * Empty if the value is not written as one for each expression of the key. ClickHouse must have
   * accepted it.
   */
  static Optional<String> condition(Table table, AlterCommand.Partition partition) {
    Expression value = partition.value();
    if (value != null && partition.byId()) {
      return Optional.of("_partition_id = " + SqlPrinter.sql(value));
    }
    List<Expression> keys = key(table);
    if (value == null || keys.isEmpty()) {
      return Optional.of("1");
    }
    List<Expression> values = items(value);
    return keys.size() != values.size()
        ? Optional.empty()
        : Optional.of(
            Streams.zip(keys.stream(), values.stream(), Partitions::equality)
                .collect(Collectors.joining(" AND ", "(", ")")));
  }

  static List<Expression> key(Table table) {
    List<Expression> keys =
        Parser.definition(table.definition()).key(TableClause.Key.Kind.PARTITION).stream()
            .flatMap(key -> key.keys().stream())
            .map(OrderItem::key)
            .toList();
    return keys.size() == 1 ? items(keys.getFirst()) : keys;
  }

  private static String equality(Expression key, Expression value) {
    return value.bare() instanceof Expression.Literal literal
            && literal.kind() == Expression.Literal.Kind.NULL
        ? "isNull(" + SqlPrinter.sql(key) + ")"
        : "(" + SqlPrinter.sql(key) + ") = (" + SqlPrinter.sql(value) + ")";
  }

  private static List<Expression> items(Expression value) {
    return switch (value.bare()) {
      case Expression.Operation tuple when tuple.operator() == Operator.TUPLE -> tuple.operands();
      case Expression.Call call when call.is("tuple") -> call.arguments();
      default -> List.of(value);
    };
  }

  /** The same, once ClickHouse has accepted the value for the table's key. */
  static String checkedCondition(
      Table table, AlterCommand.Partition partition, ScratchTables scratch) {
    var _ = scratch.alter(table, "DROP " + clause(partition));
    return condition(table, partition)
        .orElseThrow(
            () ->
                partition
                    .span()
                    .error(
                        ErrorCode.BAD_ARGUMENTS,
                        "Write the partition as one value for each expression of the key, or by its ID"));
  }

  static String clause(AlterCommand.Partition partition) {
    return "PARTITION " + SqlPrinter.sql(partition);
  }
}
