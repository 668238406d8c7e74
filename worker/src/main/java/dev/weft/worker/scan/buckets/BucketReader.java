package dev.weft.worker.scan.buckets;

import dev.weft.block.error.WeftException;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.storage.snapshot.Snapshot;
import dev.weft.worker.scan.ScanCall;
import dev.weft.worker.scan.TableReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the node's buckets, as the query's snapshot has them. */
public record BucketReader(Engine engine, Supplier<Catalog> catalog) implements TableReader {
  private static final Pattern BUCKET_TABLE =
      Pattern.compile(
          "merge\\('%1$s', '\\^\\(t(\\d{1,18})_[^']*'\\)|`?%1$s`?\\.`?t(\\d{1,18})_\\d+`?|\\bt(\\d{1,18})_\\d+\\b"
              .formatted(BucketTables.DATABASE));

  /** The buckets of one table that a statement reads. */
  public static List<Integer> buckets(ScanCall call, SqlTemplate.Table table) {
    return table.broadcast() ? List.of(BucketTables.COPY) : call.bindings().splits();
  }

  @Override
  public BlockStream open(ScanCall call) {
    Snapshot snapshot = call.snapshot();
    return snapshot.opening(
        call.template().tableIds(),
        () -> {
          List<EngineCall.TemporaryTable> keySets = new ArrayList<>();
          String sql =
              call.sql(
                  SqlTemplate.Table.class,
                  table -> snapshot.source(table.tableId(), buckets(call, table)),
                  keySets);
          return engine.stream(call.onOwnEngine(keySets), sql);
        });
  }

  @Override
  public void cancel(String id) {
    engine.cancel(id);
  }

  @Override
  public WeftException explain(WeftException failure, SqlTemplate template) {
    Map<String, String> names = new HashMap<>();
    for (long id : template.tableIds()) {
      names.put(
          Long.toString(id),
          catalog.get().table(id).map(Table::shownName).orElse("a dropped table"));
    }
    String message =
        BUCKET_TABLE
            .matcher(failure.getMessage())
            .replaceAll(
                match -> {
                  String id = match.group(match.start(1) >= 0 ? 1 : match.start(2) >= 0 ? 2 : 3);
                  return Matcher.quoteReplacement(names.getOrDefault(id, match.group()));
                });
    return new WeftException(failure.clickHouseNumber(), failure.clickHouseName(), message);
  }
}
