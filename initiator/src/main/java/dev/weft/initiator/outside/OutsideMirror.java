package dev.weft.initiator.outside;

import dev.weft.block.type.SqlText;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.OutsideTable;
import dev.weft.catalog.Table;
import dev.weft.ckbridge.EngineSql;
import dev.weft.ckbridge.outside.SourceReader;
import dev.weft.initiator.engine.ServedFiles;
import dev.weft.initiator.engine.TableMirror;
import dev.weft.initiator.engine.WholeTables;
import dev.weft.plan.outside.Source;
import java.util.stream.Collectors;

/** Has ClickHouse read an outside table by itself, unless it is one of the {@link ServedFiles}. */
public final class OutsideMirror implements TableMirror {
  @Override
  public Definition define(Catalog catalog, Table table, WholeTables nodes) {
    Source source = OutsideTable.source(table);
    if (source.kind() == Source.Kind.ELASTICSEARCH
        || source.hasSecretInUrl()
        || source.lacksSecrets()) {
      // It fails only if it is read, since a name after IN may be a column's.
      String refusal =
          source.lacksSecrets()
              ? "Cannot read " + table.shownName() + ": " + Source.LACKS_SECRETS
              : "Only use_mpp_engine = 1 reads "
                  + table.shownName()
                  + ", which is in Elasticsearch or has a secret in its URL";
      String columns =
          table.columns().stream()
              .map(
                  column ->
                      "defaultValueOfTypeName(%s) AS %s"
                          .formatted(
                              SqlText.string(column.type().sql()),
                              SqlText.identifier(column.name())))
              .collect(Collectors.joining(", "));
      return new AsView(
          "AS SELECT %s WHERE throwIf(materialize(1), %s)"
              .formatted(columns, SqlText.string(refusal)));
    }
    if (source.isFileSet()) {
      String columns = "(" + EngineSql.structure(table.fields()) + ")";
      return new AsView(columns + " AS SELECT * FROM " + nodes.served(ServedFiles.nameOf(table)));
    }
    return new AsTable(
        SourceReader.definition(source, table.fields()),
        failure -> source.explain(failure, table.shownName()));
  }
}
