package dev.weft.initiator.backup;

import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.weft.block.ErrorCode;
import dev.weft.block.Field;
import dev.weft.block.WeftException;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Database;
import dev.weft.catalog.TableText;
import dev.weft.ckbridge.outside.SourceReader;
import dev.weft.plan.message.MessageCodec;
import dev.weft.plan.settings.Dialect;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * What a backup holds. It is a stored format. Each bucket is a backup of ClickHouse's own, in a
 * folder beside this file.
 *
 * @param run begins the names of those folders, so that what a failed try has left is in nobody's
 *     way
 */
record Contents(
    int format, String database, String run, List<StoredTable> tables, List<StoredView> views) {
  static final int FORMAT = 1;

  /**
   * @param definition what follows the name in its CREATE TABLE, Weft's settings too
   */
  record StoredTable(long id, String name, String definition) {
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

  static Contents of(Database database) {
    return new Contents(
        FORMAT,
        database.name(),
        HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt()),
        database.tables().values().stream()
            .map(
                table ->
                    new StoredTable(
                        table.id(),
                        table.name(),
                        table
                            .source()
                            .map(source -> SourceReader.definition(source, table.fields()))
                            .orElseGet(() -> TableText.whole(table))))
            .toList(),
        database.views().values().stream()
            .map(
                view ->
                    new StoredView(
                        view.name(),
                        view.columns().stream().map(Field::name).toList(),
                        view.sql(),
                        view.dialect(),
                        view.database()))
            .toList());
  }

  static Contents decode(byte[] json) {
    try {
      if (new JsonMapper().readTree(json).path("format").asInt() == FORMAT) {
        return MessageCodec.decode(json, Contents.class);
      }
    } catch (IOException _) {
      // It is refused below.
    }
    throw new WeftException(
        ErrorCode.INCORRECT_DATA,
        "The backup's " + Place.CONTENTS + " is damaged, or is from a newer release of Weft");
  }

  String folder(long tableId, int bucket) {
    return run + "/" + BucketTables.name(tableId, bucket);
  }
}
