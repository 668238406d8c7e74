package dev.weft.ittests.sql;

import dev.weft.catalog.BucketTables;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.InsertStream;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.initiator.watch.StatementHistory;
import dev.weft.plan.message.ReadCounts;
import java.io.OutputStream;
import java.util.regex.Pattern;

/**
 * One server's share of the only ClickHouse that a process can have. The server's databases and
 * query ids get its name added, so it sees no other server's buckets and cancels no other's
 * statements.
 */
record EngineShare(LocalEngine shared, String server) implements LocalEngine {
  private static final Pattern OWN_DATABASES =
      Pattern.compile(
          "\\b("
              + BucketTables.DATABASE
              + "|"
              + BucketTables.STAGING
              + "|"
              + StatementHistory.DATABASE
              + ")\\b");

  private String ownSql(String sql) {
    return OWN_DATABASES.matcher(sql).replaceAll("$1_" + server);
  }

  private String ownId(String queryId) {
    return server + "/" + queryId;
  }

  private EngineCall own(EngineCall call) {
    return new EngineCall(
        ownId(call.queryId()),
        call.login(),
        ownSql(call.database()),
        call.settings(),
        call.tables());
  }

  @Override
  public void execute(EngineCall call, String sql) {
    shared.execute(own(call), ownSql(sql));
  }

  @Override
  public BlockStream stream(EngineCall call, String sql) {
    return shared.stream(own(call), ownSql(sql));
  }

  @Override
  public EncodedBlocks blocks(EngineCall call, String sql) {
    return shared.blocks(own(call), ownSql(sql));
  }

  @Override
  public ReadCounts format(EngineCall call, String sql, String format, OutputStream output) {
    return shared.format(own(call), ownSql(sql), format, output);
  }

  @Override
  public InsertStream insert(EngineCall call, String head, String format) {
    return shared.insert(own(call), ownSql(head), format);
  }

  @Override
  public Feed feed(String format, String structure) {
    return shared.feed(format, structure);
  }

  @Override
  public ReadCounts readSoFar(String queryId) {
    return shared.readSoFar(ownId(queryId));
  }

  @Override
  public void cancel(String queryId) {
    shared.cancel(ownId(queryId));
  }

  /** The engine outlives the server. */
  @Override
  public void close() {}
}
