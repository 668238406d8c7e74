package dev.weft.protocols.mysql;

import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.sql.text.Placeholders;
import dev.weft.sql.text.Placeholders.Slot;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * What a client is told of a statement that it prepares. Each execution describes its result again,
 * since the types may depend on the values.
 */
record Signature(List<Field> parameters, List<Field> columns) {
  /** Tried in turn in place of the values, until the statement is valid. */
  private static final List<String> STAND_INS = List.of("NULL", "1", "'1'");

  /** The errors that no other parameter values would fix. */
  private static final Set<ErrorCode> LASTING =
      Set.of(
          ErrorCode.UNKNOWN_DATABASE,
          ErrorCode.UNKNOWN_TABLE,
          ErrorCode.UNKNOWN_IDENTIFIER,
          ErrorCode.UNKNOWN_FUNCTION,
          ErrorCode.AMBIGUOUS_IDENTIFIER,
          ErrorCode.ACCESS_DENIED,
          ErrorCode.DATABASE_ACCESS_DENIED,
          ErrorCode.QUERY_WAS_CANCELLED);

  /** The columns that a statement gives, and those that an INSERT takes. */
  record Shape(List<Field> given, List<Type> taken) {
    static final Shape UNKNOWN = new Shape(List.of(), List.of());
  }

  static Signature of(Placeholders placeholders, Function<String, Shape> describer) {
    Shape shape = shape(placeholders, describer);
    return new Signature(
        placeholders.slots().stream().map(slot -> new Field("?", type(slot, shape))).toList(),
        shape.given().stream()
            .map(
                field ->
                    field.type().bare() instanceof Type.Nothing
                        ? new Field(field.name(), Types.STRING.nullable())
                        : field)
            .toList());
  }

  private static Shape shape(Placeholders placeholders, Function<String, Shape> describer) {
    List<Slot> slots = placeholders.slots();
    List<WeftException> failures = new ArrayList<>();
    for (String standIn : STAND_INS) {
      try {
        return describer.apply(
            placeholders.filled(
                index -> slots.get(index) instanceof Slot.RowCount ? "1" : standIn));
      } catch (WeftException failure) {
        if (slots.isEmpty() || LASTING.contains(failure.code())) {
          throw failure;
        }
        failures.add(failure);
      }
    }
    if (failures.stream().allMatch(failure -> failure.code() == ErrorCode.SYNTAX_ERROR)) {
      throw failures.getFirst();
    }
    return Shape.UNKNOWN;
  }

  private static Type type(Slot slot, Shape shape) {
    return switch (slot) {
      case Slot.RowCount _ -> Types.UINT64;
      case Slot.Cell(_, int column) when column < shape.taken().size() -> shape.taken().get(column);
      case Slot.Cell _, Slot.Operand _ -> Types.STRING.nullable();
    };
  }
}
