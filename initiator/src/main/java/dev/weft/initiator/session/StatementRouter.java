package dev.weft.initiator.session;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.View;
import dev.weft.initiator.engine.InOperands;
import dev.weft.initiator.engine.OwnEngine;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.ResultForm;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.text.QueryParameter;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.InsertHead;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Parses a statement, and settles which engine runs it. In the dialect {@code clickhouse} that
 * takes a plan, since a query that gets none falls back to ClickHouse's own engine.
 */
record StatementRouter(
    ClusterView cluster,
    OwnEngine ownEngine,
    Queries queries,
    SettingRules rules,
    QueryParameters parameters) {
  /**
   * @param sent has the state with the statement's own settings, and no engine yet
   */
  SubmittedStatement route(SubmittedStatement sent, Execution execution) {
    Settings settings = sent.state().settings();
    boolean ofWeft =
        sent.statement() instanceof Statement.Select select && queries.readsGathered(select);
    if (!settings.get(Settings.USE_MPP_ENGINE) && !ofWeft) {
      return onOwnEngine(sent);
    }
    if (settings.get(Settings.SQL_DIALECT) != Dialect.CLICKHOUSE) {
      return withParameters(
          sent.statement() instanceof Statement.Select
              ? sent.in(rules.withLimits(sent.state()))
              : sent);
    }
    Statement statement = sent.statement();
    if (queryOf(statement) == null
        || !(statement instanceof Statement.Select
            || ownEngine.takesRowsOfStages(statement, sent.state()))) {
      boolean ofSession =
          statement instanceof Statement.ShowState || statement instanceof Statement.Transacting;
      return ofSession ? sent : onOwnEngine(sent);
    }
    try {
      return planned(withParameters(sent), execution);
    } catch (WeftException refusal) {
      execution.check();
      boolean explains =
          statement instanceof Statement.Select(_, _, Query.Explain explain, _)
              && explain.isPlain();
      if (ofWeft
          || (explains && refusal.code() == ErrorCode.ACCESS_DENIED)
          || !settings.get(Settings.FALLBACK)
          || readsViewOfOtherDialect(
              requireNonNull(queryOf(statement)), sent.state().database(), new HashSet<>())) {
        throw refusal;
      }
      String reason = refusal.getMessage();
      execution.trace().fellBack(reason);
      return explains ? sent.with(explanation(reason)) : onOwnEngine(withoutStages(sent));
    }
  }

  private SubmittedStatement planned(SubmittedStatement bound, Execution execution) {
    Statement.Select query = requireNonNull(queryOf(bound.statement()));
    SessionState state =
        bound
            .state()
            .with(rules.overlay(rules.withProfile(bound.state()), query.clauses().settings()));
    if (!bound.tables().isEmpty()) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "A table that is sent with a query cannot be read on the stages");
    }
    rules.check(
        bound.state().with(rules.overlay(bound.state().settings(), query.clauses().settings())));
    if (!state.settings().changed().containsKey("timeout_overflow_mode")) {
      execution.limitTime(state.settings());
    }
    MasterReply.Planned planned =
        execution.await(
            () ->
                queries.planned(
                    query,
                    SettingRules.forStages(state),
                    query.equals(bound.statement()) ? bound.form() : ResultForm.INSERTED,
                    Set.of()));

    return bound.in(state).with(planned);
  }

  /** The statement, if it is a query; or the query whose rows it writes. */
  private static Statement.@Nullable Select queryOf(Statement statement) {
    return switch (statement) {
      case Statement.Select select -> select;
      case Statement.Insert insert
          when insert.head().source()
              instanceof InsertHead.Source.Select(Statement.Select select) ->
          select;
      case Statement.Definition definition
          when definition.ddl() instanceof Ddl.CreateTable create ->
          create.query();
      default -> null;
    };
  }

  /** ClickHouse would give such a view's text another meaning. */
  private boolean readsViewOfOtherDialect(Node query, String database, Set<View> seen) {
    Catalog catalog = cluster.catalog();
    return Stream.concat(Query.tablesIn(query), InOperands.names(query))
        .flatMap(
            name ->
                Stream.ofNullable(catalog.databases().get(name.databaseOr(database)))
                    .flatMap(home -> Stream.ofNullable(home.views().get(name.last()))))
        .filter(view -> !view.adopted() && seen.add(view))
        .anyMatch(
            view ->
                view.dialect() != Dialect.CLICKHOUSE
                    || readsViewOfOtherDialect(
                        Parser.select(view.sql(), view.dialect()), view.database(), seen));
  }

  private MasterReply.Planned explanation(String reason) {
    return new MasterReply.Planned(
        PhysicalPlan.ofRows(
            cluster.catalog().version(),
            List.of(new Field("explain", Types.STRING)),
            List.of(List.of(Value.of("Falls back to ClickHouse's own engine: " + reason)))));
  }

  private static SubmittedStatement withoutStages(SubmittedStatement sent) {
    return sent.in(sent.state().with(Settings.USE_MPP_ENGINE, "0"));
  }

  /** Weft runs what that engine does not take, under either value of the switch. */
  private SubmittedStatement onOwnEngine(SubmittedStatement sent) {
    SessionState state = sent.state();
    boolean taken = ownEngine.takes(sent.statement(), state);

    return new SubmittedStatement(
        sent.sql(),
        sent.statement(),
        taken && sent.statement() instanceof Statement.Insert ? ownEngine.forInsert(state) : state,
        sent.data(),
        sent.tables(),
        sent.form(),
        taken,
        null);
  }

  private SubmittedStatement withParameters(SubmittedStatement sent) {
    Settings settings = sent.state().settings();
    boolean hasRows =
        sent.statement() instanceof Statement.Insert(_, InsertHead head)
            && head.source() instanceof InsertHead.Source.Format;
    String bound =
        sent.sql().indexOf('{') < 0 || hasRows || keepsParameters(sent)
            ? sent.sql()
            : parameters.bind(sent.sql(), settings);
    return bound.equals(sent.sql())
        ? sent
        : new SubmittedStatement(
            bound,
            Parser.statement(bound, settings.get(Settings.SQL_DIALECT)),
            sent.state(),
            sent.data(),
            sent.tables(),
            sent.form(),
            false,
            null);
  }

  /** Whether it makes a parameterized view, which one does whose parameters lack values. */
  private boolean keepsParameters(SubmittedStatement sent) {
    Settings settings = sent.state().settings();
    return !ownEngine.runsAsUser()
        && sent.statement() instanceof Statement.Definition definition
        && definition.ddl() instanceof Ddl.CreateView
        && QueryParameter.in(sent.sql(), settings.get(Settings.SQL_DIALECT)).stream()
            .anyMatch(
                parameter ->
                    !settings.changed().containsKey(Settings.PARAMETER + parameter.name()));
  }
}
