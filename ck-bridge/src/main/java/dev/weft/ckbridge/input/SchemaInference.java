package dev.weft.ckbridge.input;

import dev.weft.block.Field;
import dev.weft.block.type.SqlText;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineSql;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Has ClickHouse infer the columns of CSV or TSV, from rows that are laid out as it expects. */
public final class SchemaInference {
  /** ClickHouse looks at no more rows than this. */
  private static final int MOST_ROWS = 25_000;

  private static final int MOST_BYTES = 8 << 20;

  private SchemaInference() {}

  /** Infers the columns; the options must have none yet. It blocks. */
  public static List<Field> columns(
      Engine engine, ReadOptions reading, InputFormat format, InputStream bytes)
      throws IOException {
    BufferedInputStream data = format.opened(bytes);
    Layout layout = Layout.takeTitle(reading, format, data);
    byte[] sample = layout.rows(reading, data).sample(MOST_ROWS, MOST_BYTES);
    Map<String, String> settings = new HashMap<>(reading.call().settings());
    settings.putAll(layout.settings());
    settings.put("max_query_size", "0");
    return EngineSql.described(
        engine.rows(
            new EngineCall(reading.call().queryId(), reading.call().login(), settings, List.of()),
            "DESCRIBE format(%s, %s)"
                .formatted(
                    layout.syntax().format().name() + format.headerSuffix(),
                    SqlText.string(sample))));
  }
}
