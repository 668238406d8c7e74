package dev.weft.initiator.watch;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.message.MasterRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds a system table from a list of items: a row for each, and a function for each column. */
final class Tabulation<T> {

  private final List<Field> fields = new ArrayList<>();
  private final List<Function<T, Value>> cells = new ArrayList<>();

  Tabulation<T> text(String name, Function<T, String> cell) {
    return column(name, Types.STRING, thing -> Value.of(cell.apply(thing)));
  }

  Tabulation<T> word(String name, Function<T, Enum<?>> cell) {
    return text(name, thing -> cell.apply(thing).name().toLowerCase(Locale.ROOT));
  }

  Tabulation<T> number(String name, ToLongFunction<T> cell) {
    return column(name, Types.INT64, thing -> Value.of(cell.applyAsLong(thing)));
  }

  /** NULL where the number is negative. */
  Tabulation<T> ifKnown(String name, ToLongFunction<T> cell) {
    return column(
        name,
        Types.INT64.nullable(),
        thing -> cell.applyAsLong(thing) < 0 ? Value.NULL : Value.of(cell.applyAsLong(thing)));
  }

  /** A number of a part that may be missing. */
  <P> Tabulation<T> of(String name, Function<T, @Nullable P> part, ToLongFunction<P> cell) {
    return ifKnown(
        name, thing -> Optional.ofNullable(part.apply(thing)).map(cell::applyAsLong).orElse(-1L));
  }

  Tabulation<T> time(String name, ToLongFunction<T> millis) {
    return column(
        name, new Type.DateTime64(3, "UTC"), thing -> Value.of(millis.applyAsLong(thing)));
  }

  Tabulation<T> seconds(String name, ToLongFunction<T> nanos) {
    return column(
        name, new Type.Decimal(18, 6), thing -> Value.of(nanos.applyAsLong(thing) / 1_000));
  }

  List<Field> fields() {
    return List.copyOf(fields);
  }

  MasterRequest.SystemTable named(String name, List<T> things) {
    return new MasterRequest.SystemTable(
        name,
        fields,
        things.stream()
            .map(thing -> cells.stream().map(cell -> cell.apply(thing)).toList())
            .toList());
  }

  Block block(List<T> things) {
    return new Block(
        IntStream.range(0, fields.size())
            .mapToObj(
                index ->
                    Columns.of(
                        fields.get(index).type(), things.stream().map(cells.get(index)).toList()))
            .toList(),
        things.size());
  }

  private Tabulation<T> column(String name, Type type, Function<T, Value> cell) {
    fields.add(new Field(name, type));
    cells.add(cell);
    return this;
  }
}
