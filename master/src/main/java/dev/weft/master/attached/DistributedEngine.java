package dev.weft.master.attached;

import com.google.common.collect.Maps;
import dev.weft.block.type.Type;
import dev.weft.catalog.AttachedStorage;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.TableColumn;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.sql.lexer.Phrase;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of a table's {@code ENGINE = Distributed}.
 *
 * @param key the sharding key; it has no token if there is none
 */
record DistributedEngine(String cluster, ObjectName local, Phrase key) {
  static Optional<DistributedEngine> of(ServerInventory.Found table, Map<String, String> macros) {
    if (!table.engine().equals("Distributed")) {
      return Optional.empty();
    }
    List<Phrase> arguments = arguments(table.clause());
    String cluster = ServerInventory.expand(arguments.getFirst().at(0).text(), macros);
    return arguments.size() < 3
        ? Optional.empty()
        : Optional.of(
            new DistributedEngine(
                cluster,
                new ObjectName(arguments.get(1).at(0).text(), arguments.get(2).at(0).text()),
                arguments.size() > 3 ? arguments.get(3) : Phrase.of("")));
  }

  static List<Phrase> arguments(String engineClause) {
    Phrase clause = Phrase.of(engineClause);
    return clause.slice(2, clause.find(")").getFirst()).items();
  }

  /**
   * What the key says of where rows lie; null if no plan could use that. Floats are of no use,
   * since two that are equal may hash apart.
   */
  Distribution.@Nullable Sharded claim(List<TableColumn> columns, List<Long> weights) {
    Map<String, TableColumn> byName = Maps.uniqueIndex(columns, TableColumn::name);
    List<TableColumn> read = new ArrayList<>();
    StringJoiner function = new StringJoiner(" ", "", " over " + weights);
    for (int index = 0; index < key.size(); index++) {
      TableColumn column =
          key.at(index).isName() && !key.has(index + 1, "(")
              ? byName.get(key.at(index).text())
              : null;
      if (column != null && !read.contains(column)) {
        read.add(column);
      }
      function.add(
          column == null
              ? key.slice(index, index + 1).sql()
              : "#" + read.indexOf(column) + ":" + column.type().bare().sql());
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
            read.stream().map(TableColumn::name).toList(), weights.size(), function.toString())
        : null;
  }

  /**
   * See {@link AttachedStorage#misplaced}. ClickHouse reads the key's bits as unsigned, and gives
   * each shard as many remainders as its weight.
   */
  String misplaced(List<Long> weights) {
    List<Integer> shardOfSlot = new ArrayList<>();
    for (int shard = 0; shard < weights.size(); shard++) {
      shardOfSlot.addAll(Collections.nCopies(Math.toIntExact(weights.get(shard)), shard));
    }
    return "%s[reinterpretAsUInt64(%s) %% %s + 1] != %s"
        .formatted(shardOfSlot, key.sql(), shardOfSlot.size(), AttachedStorage.SHARD);
  }
}
