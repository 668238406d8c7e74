package dev.weft.worker.join;

import dev.weft.block.Block;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.column.LongColumn;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.plan.physical.PlanNode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;

/** Casts the key columns of a join's two sides to common types. */
final class JoinKeys {
  private final List<PlanNode.JoinKey> keys;
  private final List<Type> probeTypes;
  private final List<Type> buildTypes;
  private final List<Type> types = new ArrayList<>();

  JoinKeys(List<PlanNode.JoinKey> keys, List<Type> probeTypes, List<Type> buildTypes) {
    this.keys = keys;
    this.probeTypes = probeTypes;
    this.buildTypes = buildTypes;
    for (PlanNode.JoinKey key : keys) {
      Type probe = probeTypes.get(key.probe());
      Type build = buildTypes.get(key.build());
      boolean mixed = build.bare() instanceof Type.Int && !probe.bare().equals(build.bare());
      types.add(
          (mixed ? Types.INT64 : build)
              .nullableIf(key.nullsMatch() && (probe.allowsNull() || build.allowsNull())));
    }
  }

  /** The common key types. They are Nullable only where NULL matches NULL. */
  List<Type> types() {
    return types;
  }

  Block ofProbe(Block block) {
    return select(block::column, block.rows(), probeTypes, PlanNode.JoinKey::probe);
  }

  Block ofBuild(Block block) {
    return ofBuild(block::column, block.rows());
  }

  /** Asks only for the key columns, by their positions in the build side. */
  Block ofBuild(IntFunction<Column> columns, int rows) {
    return select(columns, rows, buildTypes, PlanNode.JoinKey::build);
  }

  private Block select(
      IntFunction<Column> source,
      int rows,
      List<Type> sideTypes,
      ToIntFunction<PlanNode.JoinKey> side) {
    List<Column> columns = new ArrayList<>();
    for (int index = 0; index < keys.size(); index++) {
      int position = side.applyAsInt(keys.get(index));
      Type type = sideTypes.get(position);
      Column column = source.apply(position);
      boolean widen =
          type.bare() instanceof Type.Int && types.get(index).bare().equals(Types.INT64);
      columns.add(widen ? new LongColumn(Columns.widen(type, column), column.nulls()) : column);
    }
    return new Block(columns, rows);
  }
}
