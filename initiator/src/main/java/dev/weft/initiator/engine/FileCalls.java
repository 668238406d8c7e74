package dev.weft.initiator.engine;

import dev.weft.block.Field;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Types;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineSql;
import dev.weft.ckbridge.input.CarriedValues;
import dev.weft.ckbridge.outside.FileReader;
import dev.weft.ckbridge.outside.FileSet;
import dev.weft.plan.outside.Source;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.TableExpression;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The calls of {@code url()} and {@code file()} in one query on ClickHouse's engine. Each whose
 * values ClickHouse could misread becomes a view over {@link ServedFiles}, until this is closed.
 */
final class FileCalls implements AutoCloseable {
  /** No database of a user's can have this name. */
  private static final String DATABASE = "weft_scratch";

  private static final Pattern CALL = Pattern.compile("(?i)(url|file)\\(");
  private static final List<String> VIRTUAL = List.of("_path", "_file");

  private final Engine engine;
  private final ServedFiles served;
  private final WholeTables tables;
  private final List<String> names = new ArrayList<>();

  FileCalls(Engine engine, ServedFiles served, WholeTables tables) {
    this.engine = engine;
    this.served = served;
    this.tables = tables;
  }

  /**
   * The query has passed {@link FunctionAccessChecker}, so each argument is a string or a name. It
   * blocks.
   */
  String rewrite(String sql, EngineCall call) {
    if (!CALL.matcher(sql).find()) {
      return sql;
    }
    Node query = PrintedQuery.of(sql).tree();
    TextEdits edits = new TextEdits();
    for (TableExpression.Item item : query.find(TableExpression.Item.class).toList()) {
      if (item.source() instanceof Expression.Call function
          && (function.is("url") || function.is("file"))) {
        String view =
            view(
                function.is("url"),
                function.arguments().stream()
                    .map(
                        argument ->
                            argument
                                .string()
                                .or(argument::simpleName)
                                .orElse(argument.span().text()))
                    .toList(),
                query,
                call);
        if (!view.isEmpty()) {
          edits.replace(function.span(), view);
        }
      }
    }
    return edits.applyTo(sql);
  }

  /** Empty if ClickHouse may read the files by itself. */
  private String view(boolean url, List<String> arguments, Node query, EngineCall call) {
    List<String> all =
        Stream.concat(arguments.stream(), Stream.generate(() -> FileSet.AUTO)).limit(4).toList();
    FileSet files =
        new FileSet(
            url ? FileSet.Place.URL : FileSet.Place.FILE,
            all.get(0),
            List.of(),
            all.get(1),
            all.get(3));
    boolean declared = !all.get(2).equals(FileSet.AUTO);
    UnaryOperator<WeftException> explain =
        url
            ? failure -> new Source(Source.Kind.URL, all.subList(0, 1)).explain(failure, "url()")
            : UnaryOperator.identity();
    List<Field> columns;
    try {
      FileReader reader = FileReader.of(engine, files, call);
      if (!reader.format().text() && !(declared && reader.format().typed())) {
        reader.requireAnyFile(engine);
        return "";
      }
      columns = declared ? EngineSql.columns(engine, all.get(2)) : reader.columns(engine);
    } catch (WeftException failure) {
      throw explain.apply(failure);
    }
    List<Field> virtual =
        VIRTUAL.stream()
            .filter(query::mentions)
            .filter(name -> columns.stream().noneMatch(column -> column.name().equals(name)))
            .map(name -> new Field(name, Types.STRING))
            .toList();
    List<Field> both = Stream.concat(columns.stream(), virtual.stream()).toList();
    String name = served.add(new ServedFiles.Entry(files, both, explain));
    names.add(name);
    String declarations =
        both.stream()
            .map(
                column ->
                    MirrorViews.declaration(
                        column.name(), column.type(), !virtual.contains(column)))
            .collect(Collectors.joining(", "));
    engine.execute(
        EngineCall.internal(),
        "CREATE DATABASE IF NOT EXISTS " + DATABASE + " ENGINE = Memory COMMENT 'mirror'");
    engine.execute(
        EngineCall.internal(),
        "CREATE VIEW %s.%s (%s) AS SELECT %s FROM %s"
            .formatted(DATABASE, name, declarations, restored(both), tables.served(name)));
    return DATABASE + "." + name;
  }

  /** Opaque values are served as their text. */
  private static String restored(List<Field> columns) {
    return columns.stream()
        .map(
            column -> {
              String name = SqlText.identifier(column.name());
              return CarriedValues.is(column.type())
                  ? SqlText.cast(name, column.type()) + " AS " + name
                  : name;
            })
        .collect(Collectors.joining(", "));
  }

  @Override
  public void close() {
    for (String name : names) {
      served.remove(name);
      engine.execute(EngineCall.internal(), "DROP VIEW IF EXISTS " + DATABASE + "." + name);
    }
    names.clear();
  }
}
