package dev.weft.worker.scan.history;

import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.worker.scan.ScanCall;
import dev.weft.worker.scan.TableReader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Reads the node's share of {@code system.weft_history}.
 *
 * @param source gives the table expression for a reference. It blocks
 */
public record HistoryReader(Engine engine, Function<SqlTemplate.History, String> source)
    implements TableReader {
  @Override
  public BlockStream open(ScanCall call) {
    List<EngineCall.TemporaryTable> keySets = new ArrayList<>();
    String sql = call.sql(SqlTemplate.History.class, source, keySets);
    return engine.stream(call.onOwnEngine(keySets), sql);
  }

  @Override
  public void cancel(String id) {
    engine.cancel(id);
  }
}
