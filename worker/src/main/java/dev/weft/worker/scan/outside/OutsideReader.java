package dev.weft.worker.scan.outside;

import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.outside.SourceReader;
import dev.weft.plan.outside.SourceRead;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.worker.scan.ScanCall;
import dev.weft.worker.scan.TableReader;
import java.util.List;

/** Reads the task's share of an outside table through the node's engine. */
public record OutsideReader(LocalEngine engine) implements TableReader {
  @Override
  public BlockStream open(ScanCall call) {
    return new SourceReader(engine)
        .open(
            read(call.template()),
            call.bindings().task(),
            call.bindings().tasks(),
            call.onOwnEngine(List.of()),
            (table, keySets) -> call.sql(SqlTemplate.Outside.class, _ -> table, keySets));
  }

  @Override
  public void cancel(String id) {
    engine.cancel(id);
  }

  @Override
  public WeftException explain(WeftException failure, SqlTemplate template) {
    SourceRead read = read(template);
    return read.source().explain(failure, read.shownName());
  }

  private static SourceRead read(SqlTemplate template) {
    return template.tables(SqlTemplate.Outside.class).getFirst().read();
  }
}
