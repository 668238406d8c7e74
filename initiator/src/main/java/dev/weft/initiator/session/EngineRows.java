package dev.weft.initiator.session;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.TypeParser;
import dev.weft.block.type.Types;
import dev.weft.ckbridge.BlockStream;
import dev.weft.initiator.engine.OwnEngine;
import dev.weft.initiator.watch.Trace;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows of a statement on ClickHouse's own engine. */
final class EngineRows implements Result.Rows {
  private final BlockStream stream;
  private final List<Field> fields;
  private final Trace trace;
  private @Nullable Block first;

  private EngineRows(BlockStream stream, List<Field> described, Trace trace) {
    this.stream = stream;
    this.trace = trace;
    first = counted();
    List<Field> sent = stream.fields();
    fields =
        first == null
            ? described
            : described.size() != sent.size()
                ? sent
                : IntStream.range(0, sent.size())
                    .mapToObj(
                        index ->
                            isLostInNative(described.get(index).type())
                                ? described.get(index)
                                : sent.get(index))
                    .toList();
  }

  /**
   * Waits for the first block. A statement without a result gives no columns.
   *
   * @param query whether it is a SELECT, whose columns ClickHouse can describe. Native says nothing
   *     of an empty result
   */
  static Result.Rows open(OwnEngine.Prepared prepared, boolean query, Trace trace) {
    List<Field> described = query ? describe(prepared) : List.of();
    String casts =
        described.stream()
            .filter(field -> field.type().bare() instanceof Type.Opaque)
            .map(field -> SqlText.identifier(field.name()))
            .map(name -> SqlText.cast(name, Types.STRING) + " AS " + name)
            .collect(Collectors.joining(", "));
    BlockStream stream =
        prepared.engine().stream(
            prepared.call(),
            casts.isEmpty()
                ? prepared.sql()
                : "SELECT * REPLACE (" + casts + ") FROM (" + prepared.sql() + "\n)");
    try {
      return new EngineRows(stream, described, trace);
    } catch (RuntimeException failure) {
      stream.close();
      throw failure;
    }
  }

  /**
   * Describes a query's columns. A failure is left for the query itself to report, in terms of the
   * user's own text.
   */
  private static List<Field> describe(OwnEngine.Prepared prepared) {
    try {
      return prepared.engine().rows(prepared.call(), "DESCRIBE (" + prepared.sql() + "\n)").stream()
          .map(row -> new Field(row.get(0).toString(), TypeParser.parse(row.get(1).toString())))
          .toList();
    } catch (WeftException failure) {
      if (failure.code() == ErrorCode.QUERY_WAS_CANCELLED) {
        throw failure;
      }
      return List.of();
    }
  }

  private static boolean isLostInNative(Type type) {
    return type.bare() instanceof Type.Opaque || type.bare() instanceof Type.DateTime;
  }

  @Override
  public List<Field> fields() {
    return fields;
  }

  @Override
  public @Nullable Block next() {
    Block block = first;
    first = null;
    return block == null ? counted() : block;
  }

  private @Nullable Block counted() {
    try {
      return stream.next();
    } finally {
      trace.engineRead(stream.read());
    }
  }

  @Override
  public void close() {
    stream.close();
  }
}
