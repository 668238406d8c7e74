package dev.weft.worker.scan;

import static java.util.Objects.requireNonNull;

import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.physical.SqlTemplate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A node's reader for each kind of table, by the class of that kind's references. */
public record TableReaders(
    Map<Class<? extends SqlTemplate.TableReference>, TableReader> byReference) {
  public TableReaders with(
      Class<? extends SqlTemplate.TableReference> reference, TableReader reader) {
    Map<Class<? extends SqlTemplate.TableReference>, TableReader> all = new HashMap<>(byReference);
    all.put(reference, reader);
    return new TableReaders(all);
  }

  /** A statement that reads no table runs on the node's own engine. */
  TableReader of(SqlTemplate template, Engine engine) {
    List<SqlTemplate.TableReference> tables = template.tables();
    return tables.isEmpty()
        ? new WithoutTable(engine)
        : requireNonNull(byReference.get(tables.getFirst().getClass()));
  }

  private record WithoutTable(Engine engine) implements TableReader {
    @Override
    public BlockStream open(ScanCall call) {
      List<EngineCall.TemporaryTable> keySets = new ArrayList<>();
      String sql = call.sql(SqlTemplate.TableReference.class, _ -> "", keySets);
      return engine.stream(call.onOwnEngine(keySets), sql);
    }

    @Override
    public void cancel(String id) {
      engine.cancel(id);
    }
  }
}
