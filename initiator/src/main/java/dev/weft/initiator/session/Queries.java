package dev.weft.initiator.session;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.column.Columns;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Value;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.input.CarriedValues;
import dev.weft.initiator.dispatch.Dispatcher;
import dev.weft.initiator.dispatch.MasterClient;
import dev.weft.initiator.engine.OwnEngine;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.message.ResultForm;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.mysql.MySqlColumn;
import dev.weft.sql.mysql.MySqlType;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Starts statements that give rows, on whichever engine the session has chosen. */
final class Queries {
  private static final Duration NOTICED_WAIT = Duration.ofMillis(50);

  private final ClusterView cluster;
  private final MasterClient master;
  private final Dispatcher dispatcher;
  private final OwnEngine ownEngine;
  private final GatheredTables system;

  Queries(
      ClusterView cluster,
      MasterClient master,
      Dispatcher dispatcher,
      OwnEngine ownEngine,
      GatheredTables system) {
    this.system = system;
    this.cluster = cluster;
    this.master = master;
    this.dispatcher = dispatcher;
    this.ownEngine = ownEngine;
  }

  /** Whether it names a table of {@code system} that only the stages can read. */
  boolean readsGathered(Statement.Select query) {
    return system.areNamedIn(query);
  }

  /** The SELECT of an INSERT. */
  Result.Rows select(Statement.Select query, SessionState state, Execution execution) {
    return state.settings().get(Settings.USE_MPP_ENGINE)
        ? onStages(query, state, null, ResultForm.INSERTED, execution)
        : onClickHouse(query.sql(), query, state, List.of(), execution);
  }

  /** The columns of a table that is to hold a query's rows. */
  List<TableColumn> columns(Statement.Select select, SessionState state, Execution execution) {
    PhysicalPlan plan =
        state.settings().get(Settings.USE_MPP_ENGINE) ? planned(select, state).plan() : null;
    List<TableColumn> columns = new ArrayList<>();
    for (Field field : plan == null ? fields(select, state, execution) : plan.fields()) {
      MySqlType declared = plan == null ? null : plan.declared().get(columns.size());
      columns.add(
          new TableColumn(
              field.name(),
              CarriedValues.is(field.type())
                  ? field.type().bare()
                  : ClickHouseForm.type(field.type()),
              TableColumn.Kind.ORDINARY,
              "",
              "",
              declared == null ? null : new MySqlColumn(declared, false, false, "", "", false)));
    }
    return columns;
  }

  List<Field> fields(Statement.Select select, SessionState state, Execution execution) {
    if (state.settings().get(Settings.USE_MPP_ENGINE) || system.areNamedIn(select)) {
      return planned(select, state).plan().fields();
    }
    try (Result.Rows none =
        onClickHouse(
            "SELECT * FROM (" + select.sql() + "\n) LIMIT 0",
            select,
            state,
            List.of(),
            execution)) {
      return none.fields();
    }
  }

  /** An expression's value, with the standard meaning under either engine. */
  Expression.Literal value(String expression, SessionState session, Execution execution) {
    SessionState state =
        SettingRules.forStages(session.with(session.settings().standard()))
            .with(Settings.USE_MPP_ENGINE, "1")
            .with(Settings.MIN_SCAN_PERCENT, "100");
    try (Result.Rows rows =
        onStages(
            Parser.select(
                "SELECT (" + expression + ")", state.settings().get(Settings.SQL_DIALECT)),
            state,
            null,
            ResultForm.ROWS,
            execution)) {
      Type type = rows.fields().getFirst().type();
      Value value = Value.NULL;
      for (Block block = rows.next(); block != null; block = rows.next()) {
        value = block.rows() == 0 ? value : Columns.valueAt(type, block.column(0), 0);
      }
      return new Expression.Literal(value, type);
    }
  }

  MasterReply.Planned planned(Statement.Reading query, SessionState state) {
    return planned(query, state, ResultForm.ROWS, Set.of());
  }

  MasterReply.Planned planned(
      Statement.Reading query, SessionState state, ResultForm form, Set<Integer> oversized) {
    List<MasterRequest.SystemTable> named = system.namedIn(query, state);
    MasterReply.Planned planned =
        master.send(
            new MasterRequest.Plan(
                query.sql(), state, cluster.catalog().version(), oversized, named, form));
    if (!named.isEmpty()
        && !state.settings().get(Settings.USE_MPP_ENGINE)
        && !planned.plan().scans().values().stream()
            .allMatch(scan -> scan.sql().readsEveryNode())) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "A query can read system.%s beside other tables only under use_mpp_engine = 1"
              .formatted(named.getFirst().name()));
    }
    return planned;
  }

  /**
   * @param known the query's plan, if it has one already
   */
  Result.Rows onStages(
      Statement.Reading query,
      SessionState state,
      MasterReply.@Nullable Planned known,
      ResultForm form,
      Execution execution) {
    execution.limitTime(state.settings());

    BiFunction<SessionState, Set<Integer>, MasterReply.Planned> planner =
        (session, oversized) -> execution.await(() -> planned(query, session, form, oversized));
    return new QueryRows(
            state,
            known == null ? planner.apply(state, Set.of()) : known,
            planner,
            dispatcher,
            execution)
        .orAnalysis();
  }

  /**
   * @param sql the text that ClickHouse gets for the statement
   */
  Result.Rows onClickHouse(
      String sql,
      Statement statement,
      SessionState state,
      List<EngineCall.TemporaryTable> tables,
      Execution execution) {
    if (statement instanceof Statement.Select select
        && select
            .query()
            .outermost()
            .anyMatch(
                part ->
                    part instanceof Query.Select one
                        && one.groupBy() != null
                        && one.groupBy().withTotals())) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "The row of WITH TOTALS cannot be sent this way; use the HTTP port, or WITH ROLLUP");
    }
    return EngineRows.open(
        prepare(sql, statement, state, tables, execution),
        statement instanceof Statement.Select select && !select.isExplain(),
        execution.trace());
  }

  OwnEngine.Prepared prepare(
      String sql,
      Statement statement,
      SessionState state,
      List<EngineCall.TemporaryTable> tables,
      Execution execution) {
    String id = UUID.randomUUID().toString();
    OwnEngine.Prepared prepared =
        ownEngine.prepare(sql, statement, admitted(statement, state, execution), id, tables);
    execution.onClose(prepared.release());
    execution.whileCancelled(() -> prepared.engine().cancel(id));
    execution.trace().sampleEngineBy(() -> ownEngine.readSoFar(id));
    execution.check();
    return prepared;
  }

  /**
   * Waits in the embedded engine's queue, and gives the state with what is left of its time limit.
   */
  private SessionState admitted(Statement statement, SessionState state, Execution execution) {
    Optional<OwnEngine.Admission> admission =
        statement instanceof Statement.Reading query
            ? ownEngine.admission(query, state)
            : Optional.empty();
    if (admission.isEmpty()) {
      return state;
    }
    Duration waited = execution.queue(admission.get()::enter).waited();
    Duration limit = state.settings().get(Settings.MAX_EXECUTION_TIME);
    // A query that did not have to wait keeps the figure that its user gave.
    return limit.isZero() || waited.compareTo(NOTICED_WAIT) < 0
        ? state
        : state.with(
            Settings.MAX_EXECUTION_TIME,
            BigDecimal.valueOf(Math.max(1, limit.minus(waited).toMillis()), 3).toPlainString());
  }
}
