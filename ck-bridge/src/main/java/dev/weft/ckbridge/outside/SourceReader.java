package dev.weft.ckbridge.outside;

import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.SqlText;
import dev.weft.block.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.TypeParser;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineSql;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.plan.message.Login;
import dev.weft.plan.outside.Source;
import dev.weft.plan.outside.SourceFilter;
import dev.weft.plan.outside.SourceRead;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads outside tables through the embedded engine. Each statement makes a temporary table of its
 * own, so no password reaches a disk or another user's statement. Calls block.
 */
public record SourceReader(LocalEngine engine) {
  /**
   * Failures come within seconds, types keep their digits and years, and a missing value is no
   * zero.
   */
  public static final Map<String, String> SETTINGS =
      ImmutableMap.<String, String>builder()
          .put("external_storage_connect_timeout_sec", "3")
          .put("http_max_tries", "3")
          .put("s3_retry_attempts", "3")
          .put("mysql_datatypes_support_level", "decimal,datetime64,date2Date32")
          .put("mongodb_throw_on_unsupported_query", "0")
          .put("date_time_input_format", "best_effort")
          .put("input_format_csv_skip_trailing_empty_lines", "1")
          .put("input_format_tsv_skip_trailing_empty_lines", "1")
          .put("input_format_null_as_default", "0")
          .put("input_format_force_null_for_omitted_fields", "1")
          .put("input_format_column_name_matching_mode", "auto")
          .put("input_format_parquet_allow_missing_columns", "0")
          .put("input_format_orc_allow_missing_columns", "0")
          .put("input_format_arrow_allow_missing_columns", "0")
          .put("schema_inference_use_cache_for_s3", "0")
          .put("schema_inference_use_cache_for_url", "0")
          .buildOrThrow();

  private static final String TABLE = "outside";

  /** A server is not made to send more rows than this, only to be counted. */
  private static final long MOST_COUNTED = 2_000_000;

  /**
   * Gives the statement, given the table expression and with the temporary tables that it needs.
   */
  @FunctionalInterface
  public interface Statement {
    String complete(String table, List<EngineCall.TemporaryTable> tables);
  }

  /** Starts a statement on one of several shares of a table. */
  public BlockStream open(
      SourceRead read, int share, int shares, EngineCall call, Statement statement) {
    Source source = read.source();
    source.requireSecrets();
    List<EngineCall.TemporaryTable> tables = new ArrayList<>();
    Map<String, String> settings = new HashMap<>(SETTINGS);
    settings.putAll(call.settings());
    Function<String, BlockStream> opener =
        table -> {
          String sql = statement.complete(table, tables);
          return engine.stream(new EngineCall(call.queryId(), call.login(), settings, tables), sql);
        };
    if (source.kind() == Source.Kind.ELASTICSEARCH) {
      return searched(read, share, shares, opener);
    }
    // In a Nullable column, an empty field can be told from a zero.
    Map<String, Field> required =
        read.declared().stream()
            .filter(field -> source.isCsv() && takesNoEmptyField(field.type()))
            .collect(Collectors.toMap(Field::name, field -> field));
    tables.add(
        table(
            source,
            read.declared().stream()
                .map(
                    field ->
                        required.containsKey(field.name())
                            ? new Field(field.name(), field.type().nullable())
                            : field)
                .toList()));
    List<String> conditions =
        new ArrayList<>(read.filters().stream().map(SourceFilter::sql).toList());
    if (source.divides()) {
      conditions.add("cityHash64(_path) %% %d = %d".formatted(shares, share));
    }
    // ClickHouse sends a server only the conditions of the SELECT that names its table.
    return opener.apply(
        "(SELECT %s FROM %s%s)"
            .formatted(
                read.wanted().isEmpty()
                    ? "1"
                    : read.wanted().stream()
                        .map(
                            name ->
                                required.containsKey(name)
                                    ? present(required.get(name))
                                    : SqlText.identifier(name))
                        .collect(Collectors.joining(", ")),
                TABLE,
                conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions)));
  }

  private static boolean takesNoEmptyField(Type type) {
    return switch (type) {
      case Type.Int _,
          Type.Floating _,
          Type.Decimal _,
          Type.Bool _,
          Type.Uuid _,
          Type.Date _,
          Type.Date32 _,
          Type.DateTime _,
          Type.DateTime64 _ ->
          true;
      default -> false;
    };
  }

  private static String present(Field column) {
    String name = SqlText.identifier(column.name());
    String complaint =
        SqlText.string("A row has no value for " + column.name() + ", which is not Nullable");
    return SqlText.cast(
            "if(throwIf(isNull(%1$s), %2$s), NULL, %1$s)".formatted(name, complaint), column.type())
        + " AS "
        + name;
  }

  private BlockStream searched(
      SourceRead read, int share, int shares, Function<String, BlockStream> opener) {
    List<Field> fields =
        read.declared().stream().filter(field -> read.wanted().contains(field.name())).toList();
    LocalEngine.Feed feed =
        engine.feed(
            "JSONEachRow",
            fields.isEmpty() ? List.of(new Field("none", Types.INT32.nullable())) : fields);
    CompletableFuture<WeftException> failed = new CompletableFuture<>();
    Thread.ofPlatform()
        .name("scroll")
        .daemon()
        .start(
            () -> {
              try {
                new Scroll(read).run(share, shares, feed::write);
                feed.finish();
              } catch (IOException | RuntimeException | Error failure) {
                failed.complete(WeftException.from(failure));
                feed.close();
              }
            });
    try {
      return new Searched(opener.apply(feed.table()), feed, failed);
    } catch (RuntimeException failure) {
      feed.close();
      throw failure;
    }
  }

  /**
   * ClickHouse takes a search that fails for the end of its data, so that is asked after each
   * block.
   */
  private record Searched(
      BlockStream rows, LocalEngine.Feed feed, CompletableFuture<WeftException> failed)
      implements BlockStream {
    @Override
    public @Nullable Block next() {
      try {
        Block block = rows.next();
        if (!failed.isDone()) {
          return block;
        }
      } catch (WeftException failure) {
        throw failed.getNow(failure);
      }
      throw failed.join();
    }

    @Override
    public List<Field> fields() {
      return rows.fields();
    }

    @Override
    public void close() {
      feed.close();
      rows.close();
    }
  }

  /** An estimate for the optimizer. */
  public static long rows(Engine engine, SourceRead read) {
    read.source().requireSecrets();
    if (read.source().kind() == Source.Kind.ELASTICSEARCH) {
      return new SearchIndex(read.source()).count();
    }
    // Formats such as Parquet know their count. For the others, a lower bound has to do.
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

  /**
   * The columns that a source has, once it has been seen to take those that are declared, if any.
   */
  public static List<Field> columns(Engine engine, Source source, List<Field> declared) {
    if (source.kind() == Source.Kind.ELASTICSEARCH) {
      return declared.isEmpty() ? new SearchIndex(source).columns() : declared;
    }
    EngineCall call =
        new EngineCall("describe", Login.DEFAULT, SETTINGS, List.of(table(source, declared)));
    return engine.rows(call, "DESCRIBE " + TABLE).stream()
        .map(row -> new Field(row.get(0).toString(), TypeParser.parse(row.get(1).toString())))
        .toList();
  }

  /** What follows the name in ClickHouse's CREATE TABLE. It holds the source's secrets. */
  public static String definition(Source source, List<Field> columns) {
    return EngineSql.definition(table(source, columns));
  }

  /** Given columns, ClickHouse would make a new Iceberg table there. */
  private static EngineCall.TemporaryTable table(Source source, List<Field> columns) {
    return switch (source.kind()) {
      case ICEBERG -> new EngineCall.TemporaryTable(TABLE, List.of(), List.of(), source.sql());
      // These take the settings of formats only from their own definition.
      case S3, URL ->
          new EngineCall.TemporaryTable(
              TABLE,
              columns,
              List.of(),
              source.sql()
                  + " SETTINGS "
                  + Joiner.on(", ")
                      .withKeyValueSeparator(" = ")
                      .join(
                          Maps.transformValues(
                              Maps.filterKeys(SETTINGS, name -> name.contains("input_format")),
                              SqlText::string)));
      default -> new EngineCall.TemporaryTable(TABLE, columns, List.of(), source.sql());
    };
  }
}
