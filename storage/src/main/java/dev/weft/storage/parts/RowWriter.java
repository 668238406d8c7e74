package dev.weft.storage.parts;

import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Bytes;
import dev.weft.block.type.SqlText;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.InsertStream;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.plan.message.IngestRequest;
import dev.weft.plan.trust.Login;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes rows that an initiator has checked and completed into the engine's tables. */
public record RowWriter(LocalEngine engine) {
  private static final Map<String, String> EXACT =
      Map.of(
          "insert_allow_materialized_columns",
          "1",
          "input_format_skip_unknown_fields",
          "0",
          "input_format_null_as_default",
          "0",
          "cast_string_to_dynamic_use_inference",
          "1",
          "deduplicate_insert",
          "disable",
          "async_insert",
          "0");

  /** One block in the rows' order, for which even the disk's reserve may be used. */
  private static final EngineCall WHOLE =
      call(
          "storage",
          Map.of(
              "min_insert_block_size_rows",
              "" + Integer.MAX_VALUE,
              "min_insert_block_size_bytes",
              "" + Integer.MAX_VALUE,
              "max_partitions_per_insert_block",
              "0",
              "max_threads",
              "1",
              "min_free_disk_bytes_to_perform_insert",
              "0"));

  private static EngineCall call(String id, Map<String, String> more) {
    return new EngineCall(
        id,
        Login.DEFAULT,
        ImmutableMap.<String, String>builder()
            .putAll(EngineTable.SETTINGS)
            .putAll(EXACT)
            .putAll(more)
            .buildOrThrow(),
        List.of());
  }

  /**
   * Starts to write pieces that have the form of these rows.
   *
   * @param gatheredBytes how much ClickHouse buffers before it writes parts
   */
  public InsertStream open(
      String id,
      EngineTable table,
      IngestRequest.Rows form,
      long gatheredBytes,
      long mostPartitions) {
    return open(
        call(
            id,
            Map.of(
                "min_insert_block_size_bytes",
                "" + gatheredBytes,
                "max_partitions_per_insert_block",
                "" + mostPartitions)),
        table,
        form);
  }

  /**
   * Writes rows in their order. Each run of them that has one form gives each partition exactly one
   * part.
   */
  public void write(EngineTable table, List<IngestRequest.Rows> all) {
    for (int from = 0, to = 0; from < all.size(); from = to) {
      while (to < all.size() && haveOneForm(all.get(from), all.get(to))) {
        to++;
      }
      List<IngestRequest.Rows> run = all.subList(from, to);
      table.ignoringLimits(
          () -> {
            try (InsertStream stream = open(WHOLE, table, run.getFirst())) {
              stream.write(
                  ByteBuffer.wrap(
                      Bytes.concat(
                          run.stream()
                              .flatMap(rows -> rows.pieces().stream())
                              .map(IngestRequest.Piece::data)
                              .toArray(byte[][]::new))));
              stream.finish();
            }
          });
    }
  }

  public static boolean haveOneForm(IngestRequest.Rows one, IngestRequest.Rows other) {
    return one.columns().equals(other.columns()) && one.casts().equals(other.casts());
  }

  private InsertStream open(EngineCall call, EngineTable table, IngestRequest.Rows form) {
    String head =
        form.columns().stream()
            .map(SqlText::identifier)
            .collect(Collectors.joining(", ", "INSERT INTO " + table + " (", ")"));
    return form.casts().isEmpty()
        ? engine.insert(call, head, "Native")
        : new CastingInsert(engine, call, head, form.casts());
  }
}
