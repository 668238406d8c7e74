package dev.weft.ckbridge.outside;

import com.google.common.collect.ImmutableMap;
import dev.weft.block.Field;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineSql;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.input.InputFormat;
import dev.weft.plan.outside.Source;
import dev.weft.plan.outside.SourceFilter;
import dev.weft.plan.outside.SourceRead;
import dev.weft.plan.trust.Login;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Reads outside tables through the embedded engine. Each statement makes a temporary table of its
 * own, so no password reaches a disk or another user's statement. Calls block.
 */
public record SourceReader(LocalEngine engine) {
  /**
   * Settings under which failures come within seconds, types keep their digits and years, and a
   * missing value does not become zero.
   */
  public static final Map<String, String> SETTINGS =
      ImmutableMap.<String, String>builder()
          .put("external_storage_connect_timeout_sec", "3")
          .put("http_max_tries", "3")
          .put("s3_retry_attempts", "3")
          .put("mysql_datatypes_support_level", "decimal,datetime64,date2Date32")
          .put("mongodb_throw_on_unsupported_query", "0")
          .put("date_time_input_format", "best_effort")
          .put("http_skip_not_found_url_for_globs", "0")
          .put("input_format_null_as_default", "0")
          .put("input_format_force_null_for_omitted_fields", "1")
          .put("input_format_column_name_matching_mode", "auto")
          .put("input_format_parquet_allow_missing_columns", "0")
          .put("input_format_orc_allow_missing_columns", "0")
          .put("input_format_arrow_allow_missing_columns", "0")
          .put("schema_inference_use_cache_for_s3", "0")
          .put("schema_inference_use_cache_for_url", "0")
          .put("schema_inference_use_cache_for_file", "0")
          .buildOrThrow();

  private static final String TABLE = "outside";

  /** The most rows that are fetched from a server just to count them. */
  private static final long MOST_COUNTED = 2_000_000;

  /** Builds the statement from the table expression, and the temporary tables that it needs. */
  @FunctionalInterface
  public interface Statement {
    String complete(String table, List<EngineCall.TemporaryTable> tables);
  }

  /** Starts a statement on one of {@code shares} splits of a table. */
  public BlockStream open(
      SourceRead read, int share, int shares, EngineCall call, Statement statement) {
    Source source = read.source();
    source.requireSecrets();
    if (source.isFileSet()) {
      return FileReader.of(engine, FileSet.of(source), call)
          .open(
              engine,
              ClickHouseForm.fields(read.declared()),
              read.wanted(),
              source.divides() ? share : 0,
              source.divides() ? shares : 1,
              statement);
    }
    List<EngineCall.TemporaryTable> tables = new ArrayList<>();
    Map<String, String> settings = new HashMap<>(SETTINGS);
    settings.putAll(call.settings());
    Function<String, BlockStream> opener =
        table -> {
          String sql = statement.complete(table, tables);
          return engine.stream(new EngineCall(call.queryId(), call.login(), settings, tables), sql);
        };
    if (source.kind() == Source.Kind.ELASTICSEARCH) {
      return searched(read, share, shares, call, opener);
    }
    tables.add(table(source, read.declared()));
    List<String> conditions = read.filters().stream().map(SourceFilter::sql).toList();
    // ClickHouse sends a server only the conditions of the SELECT that names its table.
    return opener.apply(
        "(SELECT %s FROM %s%s)"
            .formatted(
                read.wanted().isEmpty()
                    ? "1"
                    : read.wanted().stream()
                        .map(SqlText::identifier)
                        .collect(Collectors.joining(", ")),
                TABLE,
                conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions)));
  }

  private BlockStream searched(
      SourceRead read,
      int share,
      int shares,
      EngineCall call,
      Function<String, BlockStream> opener) {
    List<Field> wanted =
        ClickHouseForm.fields(read.declared()).stream()
            .filter(field -> read.wanted().contains(field.name()))
            .toList();
    // A format needs some column.
    List<Field> fields =
        wanted.isEmpty() ? List.of(new Field(SearchIndex.ID, Types.STRING)) : wanted;
    FedRows rows = new FedRows(engine, call, fields, read.wanted());
    FedStream.Writer writer =
        cancellation -> {
          try (Scroll scroll = new Scroll(read, wanted, share, shares)) {
            rows.read(scroll, new InputFormat("JSONEachRow"), Map.of(), cancellation);
          }
        };
    return FedStream.open(rows.feed(), List.of(writer), opener);
  }

  /** An estimate for the optimizer. */
  public static long rows(Engine engine, SourceRead read) {
    read.source().requireSecrets();
    if (read.source().kind() == Source.Kind.ELASTICSEARCH) {
      return new SearchIndex(read.source()).count();
    }
    if (read.source().isFileSet()) {
      return FileReader.of(engine, FileSet.of(read.source()), EngineCall.internal())
          .count(engine, read.declared());
    }
    // Iceberg knows its count. For a server, a lower bound has to do.
    boolean files = read.source().kind().hasFiles();
    Map<String, String> settings = new HashMap<>(SETTINGS);
    settings.put("max_execution_time", "30");
    List<List<Value>> count =
        engine.rows(
            new EngineCall(
                "count", Login.DEFAULT, settings, List.of(table(read.source(), read.declared()))),
            "SELECT count() FROM "
                + (files ? TABLE : "(SELECT 1 FROM %s LIMIT %d)".formatted(TABLE, MOST_COUNTED)));
    return Value.whole(count.getFirst().getFirst());
  }

  /** Returns a source's columns, after checking that it accepts the declared ones, if any. */
  public static List<Field> columns(
      Engine engine, Source source, List<Field> declared, Map<String, String> settings) {
    if (source.kind() == Source.Kind.ELASTICSEARCH) {
      return declared.isEmpty() ? new SearchIndex(source).columns() : declared;
    }
    if (source.isFileSet() && declared.isEmpty()) {
      EngineCall call = new EngineCall("describe", Login.DEFAULT, settings, List.of());
      return FileReader.of(engine, FileSet.of(source), call).columns(engine);
    }
    EngineCall call =
        new EngineCall("describe", Login.DEFAULT, SETTINGS, List.of(table(source, declared)));
    return EngineSql.described(engine.rows(call, "DESCRIBE " + TABLE));
  }

  /** What follows the name in ClickHouse's CREATE TABLE. It holds the source's secrets. */
  public static String definition(Source source, List<Field> columns) {
    return EngineSql.definition(table(source, columns));
  }

  /**
   * The temporary table that reads a source. Iceberg gets no columns, since ClickHouse would create
   * a new table from them.
   */
  private static EngineCall.TemporaryTable table(Source source, List<Field> columns) {
    return new EngineCall.TemporaryTable(
        TABLE, source.kind() == Source.Kind.ICEBERG ? List.of() : columns, List.of(), source.sql());
  }
}
