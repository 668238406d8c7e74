package dev.weft.master.attached;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.catalog.AttachedStorage;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.TableColumn;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Expression;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of a table's {@code ENGINE = Distributed}.
 *
 * @param key the sharding key; null if there is none
 */
record DistributedEngine(String cluster, ObjectName local, @Nullable Expression key) {
  static Optional<DistributedEngine> of(ServerInventory.Found table, Map<String, String> macros) {
    if (!table.engine().equals("Distributed")) {
      return Optional.empty();
    }
    List<Expression> arguments;
    try {
      arguments = Parser.engine(table.clause()).arguments();
    } catch (WeftException _) {
      // ClickHouse then reads the table for Weft, as it does one of any other engine.
      return Optional.empty();
    }
    return arguments.size() < 3
        ? Optional.empty()
        : Optional.of(
            new DistributedEngine(
                ServerInventory.expand(text(arguments.getFirst()), macros),
                new ObjectName(text(arguments.get(1)), text(arguments.get(2))),
                arguments.size() > 3 ? arguments.get(3) : null));
  }

  private static String text(Expression argument) {
    return argument.string().or(argument::simpleName).orElse(argument.span().text());
  }

  /**
   * What the key says of where rows lie; null if no plan could use that. Floats are of no use,
   * since two that are equal may hash apart.
   */
  Distribution.@Nullable Sharded claim(List<TableColumn> columns, List<Long> weights) {
    Map<String, TableColumn> byName = Maps.uniqueIndex(columns, TableColumn::name);
    List<TableColumn> read = new ArrayList<>();
    SqlPrinter function = new SqlPrinter(Dialect.CLICKHOUSE);
    for (Expression.Name name : requireNonNull(key).find(Expression.Name.class).toList()) {
      TableColumn column = byName.get(name.dotted());
      if (column == null) {
        return null;
      }
      if (!read.contains(column)) {
        read.add(column);
      }
      function.replace(name.span(), "#" + read.indexOf(column) + ":" + column.type().bare().sql());
    }
    boolean usable =
        !read.isEmpty()
            && read.stream()
                .allMatch(
                    column ->
                        BucketFunction.allowedAsKey(column.type())
                            && !(column.type().bare() instanceof Type.Floating));
    return usable
        ? new Distribution.Sharded(
            read.stream().map(TableColumn::name).toList(),
            weights.size(),
            function.print(key.span()) + " over " + weights)
        : null;
  }

  /**
   * See {@link AttachedStorage#misplaced}. ClickHouse reads the key's bits as unsigned, and gives
   * each shard as many remainders as its weight.
   *
   * @param old whether some server reinterprets a number only by way of a string
   */
  String misplaced(List<Long> weights, boolean old) {
    List<Integer> shardOfSlot = new ArrayList<>();
    for (int shard = 0; shard < weights.size(); shard++) {
      shardOfSlot.addAll(Collections.nCopies(Math.toIntExact(weights.get(shard)), shard));
    }
    return "%s[reinterpretAsUInt64(%s) %% %s + 1] != %s"
        .formatted(
            shardOfSlot,
            (old ? "reinterpretAsString(%s)" : "%s").formatted(SqlPrinter.sql(requireNonNull(key))),
            shardOfSlot.size(),
            AttachedStorage.SHARD);
  }
}
