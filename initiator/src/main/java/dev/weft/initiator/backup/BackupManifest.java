package dev.weft.initiator.backup;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.collect.Maps;
import dev.weft.block.Field;
import dev.weft.block.collation.Collation;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.ServerZone;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Database;
import dev.weft.catalog.Derivation;
import dev.weft.catalog.DerivationText;
import dev.weft.catalog.Names;
import dev.weft.catalog.TableText;
import dev.weft.catalog.View;
import dev.weft.catalog.mysql.MySqlCreateText;
import dev.weft.plan.codec.MessageCodec;
import dev.weft.plan.outside.Source;
import dev.weft.plan.outside.SourceCipher;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.DdlPrinter;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.TableClause;
import dev.weft.sql.tree.TableDefinition;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * What a backup holds. It is a stored format. Each bucket is a backup of ClickHouse's own, in a
 * folder beside this file.
 *
 * @param run begins the names of those folders, so that what a failed try has left is in nobody's
 *     way
 * @param zone the {@link ServerZone} in which the parts' partitions and keys were computed
 */
record BackupManifest(
    int format,
    String database,
    String run,
    String zone,
    List<StoredTable> tables,
    List<StoredView> views,
    List<StoredDerivation> derivations,
    Collation collation) {
  static final int FORMAT = 2;

  /**
   * Format 1 has no zone, no derivations and no collation, and another name for the standard
   * dialect.
   */
  BackupManifest {
    zone = Objects.requireNonNullElse(zone, ServerZone.UTC);
    collation = Objects.requireNonNullElse(collation, Collation.SERVER);
    derivations = Objects.requireNonNullElse(derivations, List.of());
    views =
        format > 1
            ? views
            : views.stream()
                .map(
                    view ->
                        new StoredView(
                            view.name(),
                            view.columns(),
                            view.sql(),
                            View.dialectOfFormat1(view.dialect()),
                            view.database()))
                .toList();
  }

  /**
   * @param definition what follows the name in its CREATE TABLE, Weft's settings too
   * @param source that of an outside table, sealed. The definition then hides its secrets
   * @param inMySql whether the definition is in MySQL's dialect
   */
  record StoredTable(
      long id, String name, String definition, @Nullable Source source, boolean inMySql) {
    /** What follows the name in the CREATE TABLE that restores it. */
    String declaration(SourceCipher seal) {
      if (hasRows()) {
        return definition;
      }
      TableDefinition parsed = Parser.definition(definition);
      // In format 1 the definition has the secrets, and may end in settings that are not declared.
      return "("
          + DdlPrinter.FOR_CLICKHOUSE.print(parsed.elements())
          + ") "
          + (source == null
              ? SqlPrinter.sql(parsed.clause(TableClause.Engine.class).orElseThrow())
              : "ENGINE = " + seal.open(source).sql());
    }

    /** An outside table has only its declaration. */
    boolean hasRows() {
      return id > 0;
    }
  }

  /**
   * @param database the one in which its query's names are looked up
   */
  record StoredView(
      String name, List<String> columns, String sql, Dialect dialect, String database) {}

  /**
   * @param derivation with any source sealed
   * @param definition see {@link DerivationText#of}
   */
  record StoredDerivation(String name, Derivation derivation, String definition) {}

  static BackupManifest of(Database database, SourceCipher seal) {
    return new BackupManifest(
        FORMAT,
        database.name(),
        HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt()),
        ServerZone.name(),
        database.tables().values().stream()
            .map(
                table ->
                    new StoredTable(
                        table.id(),
                        table.name(),
                        table.isOfMySql()
                            ? MySqlCreateText.definition(table)
                            : table.hasBuckets() ? TableText.whole(table) : table.definition(),
                        table.source().map(seal::seal).orElse(null),
                        table.isOfMySql()))
            .toList(),
        database.views().values().stream()
            .filter(view -> !database.derivations().containsKey(view.name()))
            .map(
                view ->
                    new StoredView(
                        view.name(),
                        view.columns().stream().map(Field::name).toList(),
                        view.sql(),
                        view.dialect(),
                        view.database()))
            .toList(),
        database.derivations().entrySet().stream()
            .map(
                derived ->
                    new StoredDerivation(
                        derived.getKey(),
                        derived.getValue().mapSource(seal::seal),
                        DerivationText.definition(database, derived.getKey())))
            .toList(),
        database.collation());
  }

  static BackupManifest decode(byte[] json) {
    try {
      int format = new JsonMapper().readTree(json).path("format").asInt();
      if (format >= 1 && format <= FORMAT) {
        return MessageCodec.decode(json, BackupManifest.class);
      }
    } catch (IOException _) {
      // It is refused below.
    }
    throw new WeftException(
        ErrorCode.INCORRECT_DATA,
        "The backup's "
            + BackupLocation.CONTENTS
            + " is damaged, or is from a newer release of Weft");
  }

  /** With one table alone, perhaps under another name. */
  BackupManifest only(String name, String wanted) {
    StoredTable table =
        Names.find(name, Maps.uniqueIndex(tables, StoredTable::name))
            .orElseThrow(
                () ->
                    new WeftException(
                        ErrorCode.UNKNOWN_TABLE,
                        "The backup has no table " + database + "." + name));
    return new BackupManifest(
        format,
        database,
        run,
        zone,
        List.of(
            new StoredTable(
                table.id(), wanted, table.definition(), table.source(), table.inMySql())),
        List.of(),
        List.of(),
        collation);
  }

  String folder(long tableId, int bucket) {
    return run + "/" + BucketTables.name(tableId, bucket);
  }
}
