package dev.weft.protocols.http;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Names;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.initiator.session.Execution;
import dev.weft.initiator.session.Result;
import dev.weft.initiator.session.SubmittedStatement;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.text.Scripts;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a result in any of ClickHouse's formats: directly if it can, and else by the node's
 * ClickHouse.
 */
final class OutputFormats {
  record Format(String name, String contentType) {}

  private final LocalEngine engine;
  private final Supplier<Map<String, Format>> formats = Suppliers.memoize(this::readFormats);

  OutputFormats(LocalEngine engine) {
    this.engine = engine;
  }

  Format find(String name) {
    return Names.find(name, formats.get())
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.UNKNOWN_FORMAT,
                    "Unknown output format "
                        + SqlText.string(name)
                        + Names.suggestion(name, formats.get().keySet())));
  }

  /**
   * Writes all the rows, or throws. A failure cancels the execution before it closes the feed, and
   * the output takes no byte after that, so ClickHouse's closing lines cannot end a partial result.
   *
   * @param revised writes to the output, if the format is Native and the client has named a
   *     revision
   */
  void write(
      Result.Rows rows,
      SubmittedStatement submitted,
      Format format,
      @Nullable RevisedNative revised,
      OutputStream output,
      Execution execution)
      throws IOException {
    SqlTemplate presentation = submitted.presentation();
    SessionState state = submitted.state();
    Map<String, String> settings =
        new HashMap<>(
            Maps.filterKeys(
                state.settings().ofClickHouse(),
                name ->
                    name.contains("format")
                        || name.startsWith("bool_")
                        || name.equals("session_timezone")));
    if (revised != null && RevisedNative.encodes(rows.fields()) && !submitted.marksTotals()) {
      revised.write(rows);
      return;
    }
    Optional<DirectFormat> direct =
        DirectFormat.of(
            format.name(), presentation == null ? withDistinctNames(rows.fields()) : rows.fields());
    if (revised == null && direct.isPresent() && settings.isEmpty() && !submitted.marksTotals()) {
      direct.get().write(rows, output);
      return;
    }
    List<Field> fields =
        presentation == null ? withDistinctNames(rows.fields()) : numbered(rows.fields());
    Block first = rows.next();
    // One thread keeps the rows in order.
    settings.put("max_threads", "1");
    settings.put("prefer_column_name_to_alias", "1");
    settings.putAll(SqlTemplate.ANY_TYPE);
    settings.put("totals_mode", "before_having");
    settings.put("max_query_size", Integer.toString(4 * Scripts.LONGEST_SQL));
    EngineCall call =
        new EngineCall(UUID.randomUUID().toString(), state.login(), settings, List.of());
    try (LocalEngine.Feed feed = engine.feed("Native", ClickHouseForm.fields(fields))) {
      execution.onCancel(_ -> feed.close());
      CompletableFuture<?> feeding =
          CompletableFuture.runAsync(
              () -> feed(first, rows, fields, feed, execution), Pools.CLIENTS);
      try {
        String query =
            presentation == null
                ? "SELECT * FROM " + feed.table()
                : presentation.over(feed.table());
        if (revised == null) {
          engine.format(call, query, format.name(), output);
        } else {
          try (LocalEngine.EncodedBlocks blocks = engine.blocks(call, query)) {
            revised.write(blocks);
          }
        }
      } catch (IOException | RuntimeException failure) {
        execution.cancel(WeftException.from(failure));
      }
      feeding.join();
    }
    execution.check();
  }

  private static void feed(
      @Nullable Block first,
      Result.Rows rows,
      List<Field> fields,
      LocalEngine.Feed feed,
      Execution execution) {
    try {
      for (Block block = first; block != null; block = rows.next()) {
        if (!feed.write(ClickHouseForm.encode(fields, block))) {
          return;
        }
      }
      feed.finish();
    } catch (RuntimeException | OutOfMemoryError failure) {
      execution.cancel(WeftException.from(failure));
    }
  }

  private static List<Field> numbered(List<Field> fields) {
    return IntStream.range(0, fields.size())
        .mapToObj(index -> new Field("c" + index, fields.get(index).type()))
        .toList();
  }

  /** ClickHouse knows columns by name, so a second {@code id} becomes {@code id_1}. */
  private static List<Field> withDistinctNames(List<Field> fields) {
    Set<String> written = fields.stream().map(Field::name).collect(Collectors.toSet());
    Set<String> used = new HashSet<>(Set.of(""));
    List<Field> distinct = new ArrayList<>();
    for (Field field : fields) {
      String name = field.name();
      for (int suffix = 1;
          used.contains(name) || (suffix > 1 && written.contains(name));
          suffix++) {
        name = field.name() + "_" + suffix;
      }
      used.add(name);
      distinct.add(new Field(name, field.type()));
    }
    return distinct;
  }

  private Map<String, Format> readFormats() {
    return engine
        .rows(
            EngineCall.internal(), "SELECT name, content_type FROM system.formats WHERE is_output")
        .stream()
        .map(row -> new Format(row.get(0).toString(), row.get(1).toString()))
        .collect(Collectors.toUnmodifiableMap(Format::name, format -> format));
  }
}
