package dev.weft.worker.scan;

import static java.util.Objects.requireNonNull;

import dev.weft.block.type.SqlText;
import dev.weft.ckbridge.EngineCall;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.storage.snapshot.Snapshot;
import dev.weft.worker.filter.KeyFilter;
import dev.weft.worker.scheduling.QueryThreads;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One run of a template, as a {@link TableReader} is given it.
 *
 * @param settings ClickHouse's, for any server
 * @param unwanted done once nobody needs more rows
 */
public record ScanCall(
    String id,
    SqlTemplate template,
    Bindings bindings,
    QueryRequest.Run run,
    Map<String, String> settings,
    QueryThreads.Share queryThreads,
    Snapshot snapshot,
    CompletableFuture<?> unwanted) {
  /**
   * What a template's holes are filled with, besides the query's parameters.
   *
   * @param lag starts what tells if a statement falls behind
   * @param task which of the stage's {@code tasks} this is, for a table that is divided without
   *     splits
   */
  public record Bindings(
      List<Integer> splits,
      Map<Integer, KeyFilter> filters,
      String input,
      Supplier<CompletableFuture<Void>> lag,
      int task,
      int tasks,
      ReadMeter meter) {
    /** For a statement that reads only its operator's input. */
    Bindings(String input) {
      this(List.of(), Map.of(), input, CompletableFuture::new, 0, 1, new ReadMeter());
    }
  }

  /** The call, for the ClickHouse inside this process. */
  public EngineCall onOwnEngine(List<EngineCall.TemporaryTable> tables) {
    Map<String, String> all = new HashMap<>(ScanTuning.embedded(queryThreads));
    all.putAll(settings);
    return new EngineCall(id, run.session().login(), all, tables);
  }

  /**
   * Fills the template's holes.
   *
   * @param expression gives the table expression for a reference of the reader's kind
   * @param keySets is given the temporary tables that runtime filters need; null if there may be
   *     none
   */
  public <T extends SqlTemplate.TableReference> String sql(
      Class<T> kind,
      Function<T, String> expression,
      @Nullable List<EngineCall.TemporaryTable> keySets) {
    return sql(
        template,
        table -> expression.apply(kind.cast(table)),
        test -> filter(test).condition(test, keySets));
  }

  public KeyFilter filter(SqlTemplate.KeyTest test) {
    return requireNonNull(bindings.filters().get(test.runtimeFilter()));
  }

  /** Fills the holes of any template that has the query's parameters. */
  public String sql(
      SqlTemplate filled,
      Function<SqlTemplate.TableReference, String> expression,
      Function<SqlTemplate.KeyTest, String> condition) {
    StringBuilder sql = new StringBuilder();
    for (SqlTemplate.Part part : filled.parts()) {
      sql.append(
          switch (part) {
            case SqlTemplate.Text(String text) -> text;
            case SqlTemplate.UserQuery(String text) -> text;
            case SqlTemplate.Modifiers(String text) -> text;
            case SqlTemplate.Dictionaries _, SqlTemplate.EachSplit _ -> "";
            case SqlTemplate.TableReference table -> expression.apply(table);
            case SqlTemplate.Input _ -> bindings.input();
            case SqlTemplate.Parameter(int slot) ->
                SqlText.literal(
                    run.plan().parameters().get(slot).type(), run.parameters().get(slot));
            case SqlTemplate.KeyTest test -> condition.apply(test);
          });
    }
    return sql.toString();
  }
}
