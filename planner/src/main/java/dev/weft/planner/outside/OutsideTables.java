package dev.weft.planner.outside;

import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.OutsideTable;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Rights;
import dev.weft.catalog.access.Scope;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineSql;
import dev.weft.ckbridge.input.InputFormat;
import dev.weft.ckbridge.outside.FileSet;
import dev.weft.ckbridge.outside.SourceReader;
import dev.weft.plan.outside.Source;
import dev.weft.plan.trust.Login;
import dev.weft.sql.printer.DdlPrinter;
import dev.weft.sql.tree.TableElement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Makes the catalog's tables for outside sources. It asks those for their columns, and blocks. */
public record OutsideTables(Engine engine) {
  /** Whoever can name a server can make a node call it. */
  public static void requirePrivilege(Source.Kind kind, Rights rights) {
    rights.require(Scope.ALL, kind.hasFiles() ? Privilege.URL : Privilege.REMOTE);
  }

  /** The declared columns, or else those that the source has. */
  public List<Field> columns(Source source, String shownName, List<Field> declared) {
    return columns(source, shownName, declared, Map.of());
  }

  /** The same, under a query's settings of formats. */
  List<Field> columns(
      Source source, String shownName, List<Field> declared, Map<String, String> settings) {
    if (source.lacksSecrets() && !declared.isEmpty()) {
      // RESTORE brings such a table back, so that neither it nor the views on it are lost.
      return declared;
    }
    try {
      source.requireSecrets();
      if (source.kind().hasFiles() && !declared.isEmpty() && !isDelimited(source)) {
        requireAnyName(source, declared);
      }
      return SourceReader.columns(engine, source, declared, settings);
    } catch (WeftException failure) {
      throw source.explain(failure, shownName);
    }
  }

  private static boolean isDelimited(Source source) {
    return source.isFileSet() && new InputFormat(FileSet.of(source).namedFormat()).delimited();
  }

  /**
   * Otherwise every Nullable column would be NULL without a word. The reader of CSV and TSV checks
   * each file's header itself.
   */
  private void requireAnyName(Source source, List<Field> declared) {
    List<String> found;
    try {
      found =
          SourceReader.columns(engine, source, List.of(), Map.of()).stream()
              .map(Field::name)
              .toList();
    } catch (WeftException _) {
      // There may be no file yet.
      return;
    }
    if (!found.getFirst().equals("c1")
        && declared.stream()
            .noneMatch(field -> found.stream().anyMatch(field.name()::equalsIgnoreCase))) {
      throw new WeftException(
          ErrorCode.INCORRECT_DATA, "The first file has none of these columns, but " + found);
    }
  }

  /** Reads a list such as {@code id Int64, name String}. */
  public List<Field> declared(List<? extends TableElement> columns) {
    if (!columns.stream()
        .allMatch(
            element ->
                element instanceof TableElement.Column column
                    && column.attributes().stream()
                        .noneMatch(attribute -> attribute.kind().computes()))) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED, "The columns of an outside table have only names and types");
    }
    return EngineSql.columns(engine, DdlPrinter.FOR_CLICKHOUSE.print(columns));
  }

  public static Table table(
      long id, String database, String name, Source source, List<Field> fields) {
    List<TableColumn> columns =
        fields.stream()
            .map(
                field ->
                    new TableColumn(field.name(), field.type(), TableColumn.Kind.ORDINARY, "", ""))
            .toList();
    String definition =
        columns.stream()
            .map(TableColumn::declaration)
            .collect(Collectors.joining(", ", "(", ") ENGINE = " + source));
    return new Table(
        id,
        database,
        name,
        columns,
        source.kind().engine(),
        definition,
        List.of(),
        new Distribution.Outside(source),
        List.of(),
        new OutsideTable(source));
  }

  /**
   * The tables of a MySQL or PostgreSQL database, by their names. Their ids are yet to be given.
   */
  public Map<String, Table> listing(Source database, String name) {
    List<String> arguments = database.arguments();
    boolean mysql = database.kind() == Source.Kind.MYSQL;
    String schema = mysql ? arguments.get(1) : arguments.size() == 5 ? arguments.get(4) : "public";
    Source schemata =
        new Source(
            database.kind(),
            mysql
                ? List.of(
                    arguments.get(0),
                    "information_schema",
                    "TABLES",
                    arguments.get(2),
                    arguments.get(3))
                : List.of(
                    arguments.get(0),
                    arguments.get(1),
                    "tables",
                    arguments.get(2),
                    arguments.get(3),
                    "information_schema"));
    List<Field> fields =
        List.of(new Field("table_schema", Types.STRING), new Field("table_name", Types.STRING));
    EngineCall call =
        new EngineCall(
            "listing",
            Login.DEFAULT,
            SourceReader.SETTINGS,
            List.of(new EngineCall.TemporaryTable("listed", fields, List.of(), schemata.sql())));
    try {
      database.requireSecrets();
      Map<String, Table> tables = new HashMap<>();
      for (List<Value> row :
          engine.rows(
              call,
              "SELECT table_name FROM listed WHERE table_schema = " + SqlText.string(schema))) {
        String table = row.getFirst().toString();
        List<String> own = new ArrayList<>(arguments);
        own.add(2, table);
        Source source = new Source(database.kind(), own);
        tables.put(
            table,
            table(
                0, name, table, source, SourceReader.columns(engine, source, List.of(), Map.of())));
      }
      return tables;
    } catch (WeftException failure) {
      throw database.explain(failure, name);
    }
  }
}
