package dev.weft.worker.scan;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.Column;
import dev.weft.block.column.NullMasks;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Checks that ClickHouse sent the types that the plan expects, since a column is read by its
 * planned type.
 */
final class WireTypes {
  private WireTypes() {}

  /** The planned columns of a block, without null masks that mark nothing. */
  static Block conform(Block block, List<Field> fields, List<Type> types) {
    List<Column> columns = new ArrayList<>();
    for (int index = 0; index < types.size(); index++) {
      Type planned = types.get(index);
      if (index == fields.size()) {
        throw mismatch("no column", planned);
      }
      Type sent = fields.get(index).type();
      if (!shape(sent).equals(shape(planned))) {
        throw mismatch(sent.sql(), planned);
      }
      Column column = block.column(index);
      boolean hasNull = NullMasks.any(column.nulls());
      if (hasNull && !planned.allowsNull()) {
        throw mismatch("NULL", planned);
      }
      columns.add(hasNull ? column : column.withNulls(null));
    }
    return new Block(columns, block.rows());
  }

  /**
   * Given that one block of these fields has conformed: whether all do, with no column to drop and
   * no NULL to refuse.
   */
  static boolean alwaysConform(List<Field> fields, List<Type> types) {
    return fields.size() == types.size()
        && IntStream.range(0, types.size())
            .allMatch(
                index -> types.get(index).allowsNull() || !fields.get(index).type().allowsNull());
  }

  /**
   * A type without the parts that do not change what its values mean, or that Native leaves out.
   */
  private static Type shape(Type type) {
    return switch (type.bare()) {
      case Type.Array(Type element) -> new Type.Array(shape(element));
      case Type.Map(Type key, Type value) -> new Type.Map(shape(key), shape(value));
      case Type.Tuple(List<Type> elements, _) ->
          new Type.Tuple(elements.stream().map(WireTypes::shape).toList(), List.of());
      case Type.DateTime _ -> new Type.DateTime("");
      case Type.DateTime64(int precision, _) -> new Type.DateTime64(precision, "");
      case Type.Opaque _ -> Types.STRING;
      default -> type.bare();
    };
  }

  private static WeftException mismatch(String sent, Type planned) {
    return new WeftException(
        ErrorCode.LOGICAL_ERROR,
        "Internal error in Weft: ClickHouse sent " + sent + " where the plan has " + planned.sql());
  }
}
