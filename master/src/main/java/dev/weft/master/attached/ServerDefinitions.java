package dev.weft.master.attached;

import com.google.common.collect.Streams;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.AttachedStorage;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.CatalogStore;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.master.attached.DdlQueue.Reach;
import dev.weft.master.attached.DdlQueue.Step;
import dev.weft.master.ddl.Distributions;
import dev.weft.master.ddl.RowChanges;
import dev.weft.master.ddl.TableClauses;
import dev.weft.plan.settings.SessionState;
import dev.weft.planner.QueryPlanner;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.DdlPrinter;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.AccountDdl;
import dev.weft.sql.tree.AlterCommand;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.EmbeddedDdl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Statement;
import dev.weft.sql.tree.TableClause;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Turns one DDL statement into those that the servers get.
 *
 * @param home the name of the server beside the node that took the statement; or empty
 * @param catalog as the session's user sees it
 */
record ServerDefinitions(
    DdlQueue runs,
    CatalogStore store,
    ClusterInventory inventory,
    ExpressionChecker confinement,
    QueryPlanner planner,
    SessionState session,
    String home,
    Catalog catalog) {
  private static final Set<Ddl.ObjectKind> IN_DATABASE =
      Set.of(Ddl.ObjectKind.TABLE, Ddl.ObjectKind.VIEW, Ddl.ObjectKind.DICTIONARY);

  void execute(Statement.Definition statement) {
    MySqlRefusals.check(statement.ddl());
    if ((standard() || statement.ddl() instanceof Ddl.Drop)
        && new OwnViews(runs, store, planner, session, catalog).execute(statement)) {
      return;
    }
    Ddl.OnCluster onCluster = statement.onCluster();
    // The server would look the name up, and expand its macros, by its own configuration.
    boolean otherCluster =
        onCluster != null && !inventory.expand(onCluster.name(), home).equals(runs.clusterName());
    runs.run(
        otherCluster
            ? List.of(new Step(new ServerText(statement).whole(true), Reach.HOME, ""))
            : bothWays(statement),
        session,
        home);
  }

  /**
   * The steps as each server gets them, and for the servers' own DDL queue too if the statement
   * asks for that or needs it.
   */
  private List<Step> bothWays(Statement.Definition statement) {
    DdlTargets targets = new DdlTargets(inventory, store.current(), statement.onCluster() != null);
    List<Step> direct = steps(statement, targets, "");
    // A Replicated table's default path has {uuid}, which only that queue makes the same on all
    // replicas.
    boolean replicated =
        statement.ddl() instanceof Ddl.CreateTable create
            && distributed(create, "").isPresent()
            && create
                .definition()
                .clause(TableClause.Engine.class)
                .filter(engine -> engine.name().last().startsWith("Replicated"))
                .isPresent();
    if (statement.onCluster() == null && !replicated) {
      return direct;
    }
    return Streams.zip(
            direct.stream(),
            steps(statement, targets, " ON CLUSTER " + SqlText.string(runs.clusterName())).stream(),
            (step, queued) -> new Step(step.sql(), step.reach(), step.subject(), queued.sql()))
        .toList();
  }

  /** The statements for a table that has a {@code distribution}, or gets one by default. */
  private Optional<List<String>> distributed(Ddl.CreateTable create, String on) {
    Map<String, String> own = TableClauses.ownSettings(create.definition());
    Optional<String> obstacle =
        inventory.findObstacle(
            runs.clusterName(),
            own.containsKey("distribution") && Distributions.isBroadcast(own.get("distribution")));
    if (obstacle.isPresent() && !own.isEmpty()) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "The setting distribution cannot be obeyed on this cluster: " + obstacle.get());
    }
    return pairs(on).create(create, name(create.name()), standard() && obstacle.isEmpty());
  }

  /**
   * @param on the ON CLUSTER that each is to have, after a space; or empty
   */
  private List<Step> steps(Statement.Definition statement, DdlTargets targets, String on) {
    ServerText text = new ServerText(statement);
    String whole = text.whole(!on.isEmpty());
    return switch (statement.ddl()) {
      case Ddl.CreateTable create -> create(statement, create, targets, on);
      case Ddl.CreateView create ->
          List.of(
              new Step(
                  whole,
                  creating(
                      name(create.name()),
                      create.onConflict() == Ddl.OnConflict.REPLACE,
                      false,
                      targets),
                  ""));
      case Ddl.Drop drop when drop.kind() == Ddl.ObjectKind.TABLE -> drop(drop, text, targets, on);
      case Ddl.Drop drop ->
          List.of(
              new Step(
                  whole,
                  drop.kind() == Ddl.ObjectKind.DATABASE
                      ? targets.droppingDatabase(drop.names().getFirst().last())
                      : dropping(drop.names(), targets),
                  ""));
      case Ddl.Rename rename -> rename(statement, rename, targets, on);
      case Ddl.Alter alter -> change(statement, alter.table(), targets, on);
      case Ddl.Mutation mutation -> change(statement, mutation.table(), targets, on);
      case Ddl.Truncate truncate -> change(statement, truncate.table(), targets, on);
      case Ddl.Optimize optimize -> change(statement, optimize.table(), targets, on);
      case Ddl.AcceptLoss loss -> change(statement, loss.table(), targets, on);
      case Ddl.Undrop undrop ->
          steps(
              name(undrop.dropped()),
              targets.unlessOnCluster(targets.defining(name(undrop.dropped()))),
              List.of(whole));
      case Ddl.Opaque opaque -> List.of(opaque(statement, opaque, targets, whole));
      case EmbeddedDdl _ -> List.of(opaque(statement, Parser.outline(statement), targets, whole));
      case Ddl.CreateDatabase _,
          AccountDdl _,
          Ddl.Analyze _,
          Ddl.Backup _,
          Ddl.Restore _,
          Ddl.ChangeNode _,
          Ddl.ChangeResourceGroup _,
          Ddl.EmptyTrash _ ->
          List.of(new Step(whole, Reach.EVERY_SERVER, ""));
    };
  }

  private List<Step> create(
      Statement.Definition statement, Ddl.CreateTable create, DdlTargets targets, String on) {
    ObjectName name = name(create.name());
    boolean replaces = create.onConflict() == Ddl.OnConflict.REPLACE;
    Optional<List<String>> distributed = distributed(create, on);
    if (distributed.isEmpty()) {
      return steps(
          name,
          creating(name, replaces, create.query() != null, targets),
          List.of(new ServerText(statement).whole(!on.isEmpty())));
    }
    var _ = statement.requireWhole();
    boolean paired = targets.table(name).flatMap(TablePairs::local).isPresent();
    for (ObjectName old : List.of(name, TablePairs.localOf(name))) {
      if (replaces && !paired && targets.guards(old)) {
        throw AttachedStorage.needsOnCluster(old.toString());
      }
    }
    return steps(name, targets.defining(name), distributed.get());
  }

  /**
   * @param filled whether it gets the rows of a query, which would be the same on each server
   */
  private static Reach creating(
      ObjectName name, boolean replaces, boolean filled, DdlTargets targets) {
    Reach all = targets.defining(name);
    return filled || (replaces && targets.guards(name)) ? targets.unlessOnCluster(all) : all;
  }

  /**
   * For views and dictionaries. Those of a Replicated database are dropped once, as its tables are.
   */
  private Reach dropping(List<Expression.Name> names, DdlTargets targets) {
    Reach all = targets.defining(name(names.getFirst()));
    return names.stream().map(this::name).anyMatch(targets::guards)
        ? targets.unlessOnCluster(all)
        : all;
  }

  private List<Step> drop(Ddl.Drop drop, ServerText text, DdlTargets targets, String on) {
    List<Step> steps = new ArrayList<>();
    for (Expression.Name written : drop.names()) {
      ObjectName name = name(written);
      List<String> texts =
          Stream.concat(Stream.of(name), table(name).flatMap(TablePairs::local).stream())
              .map(
                  table ->
                      "DROP TABLE "
                          + (drop.ifPresent() ? "IF EXISTS " : "")
                          + quoted(table)
                          + on
                          + (drop.sync() ? " SYNC" : "")
                          + text.unknownEnd())
              .toList();
      steps.addAll(steps(name, targets.dropping(name), texts));
    }
    return steps;
  }

  /** One statement, unless a pair is among the tables. */
  private List<Step> rename(
      Statement.Definition statement, Ddl.Rename rename, DdlTargets targets, String on) {
    List<String> texts = new ArrayList<>();
    List<String> plain = new ArrayList<>();
    Map<ObjectName, Optional<Table>> moved = new HashMap<>();
    boolean anyPair = false;
    for (Ddl.Renaming renaming : rename.renamings()) {
      ObjectName from = name(renaming.from());
      ObjectName to = name(renaming.to());
      Optional<Table> pair =
          moved
              .getOrDefault(from, table(from))
              .filter(table -> TablePairs.local(table).isPresent());
      moved.put(to, pair);
      anyPair |= pair.isPresent();
      plain.add(quoted(from) + " TO " + quoted(to));
      texts.addAll(
          pair.map(
                  table ->
                      pairs(on)
                          .rename(
                              from,
                              to,
                              runs.shardingKey(new ObjectName(table.database(), table.name()))))
              .orElse(List.of("RENAME TABLE " + plain.getLast() + on)));
    }
    if (anyPair) {
      var _ = statement.requireWhole();
    }
    ObjectName first = name(rename.renamings().getFirst().from());
    return steps(
        first,
        targets.defining(first),
        anyPair
            ? texts
            : List.of(
                "RENAME TABLE "
                    + String.join(", ", plain)
                    + on
                    + new ServerText(statement).unknownEnd()));
  }

  /** A change to a pair goes to its local table, and one of its columns to both. */
  private List<Step> change(
      Statement.Definition statement, Expression.Name written, DdlTargets targets, String on) {
    ObjectName name = name(written);
    Optional<Table> table = table(name);
    Optional<ObjectName> local = table.flatMap(TablePairs::local);
    String target = quoted(local.orElse(name)) + on;
    // A DELETE or an UPDATE gets standard SQL's meaning.
    String sql =
        statement.ddl() instanceof Ddl.Mutation && table.isPresent()
            ? forOldest(
                "ALTER TABLE "
                    + target
                    + " "
                    + new RowChanges(confinement, planner::translate)
                        .translate(
                            table.get(), (Ddl.Mutation) statement.requireWhole(), session, catalog)
                        .commands())
            : new ServerText(statement).about(written, target);
    List<Step> steps =
        new ArrayList<>(
            steps(name, targets.changing(name, local.orElse(name), statement.ddl()), List.of(sql)));
    List<AlterCommand> ofColumns =
        statement.ddl().find(AlterCommand.class).filter(AlterCommand::isOfColumn).toList();
    if (local.isPresent() && !ofColumns.isEmpty()) {
      steps.addAll(
          steps(
              name,
              targets.defining(name),
              List.of(
                  "ALTER TABLE "
                      + quoted(name)
                      + on
                      + " "
                      + DdlPrinter.FOR_CLICKHOUSE.commands(ofColumns))));
    }
    return steps;
  }

  /**
   * A mutation without the type Bool and the messages of {@code throwIf}, if some server lacks
   * those.
   */
  private String forOldest(String sql) {
    if (inventory.surveys().values().stream()
        .allMatch(survey -> survey.release().isAtLeast(20, 1))) {
      return sql;
    }
    Statement.Definition mutation = Parser.ddl(sql, Dialect.CLICKHOUSE);
    SqlPrinter printer = new SqlPrinter(Dialect.CLICKHOUSE);
    mutation
        .ddl()
        .find(Expression.Literal.class)
        .filter(literal -> literal.kind() == Expression.Literal.Kind.BOOLEAN)
        .forEach(truth -> printer.replace(truth.span(), truth.text().equals("TRUE") ? "1" : "0"));
    mutation
        .ddl()
        .find(Expression.Cast.class)
        .map(Expression.Cast::type)
        .filter(type -> type.span().text().matches("Bool|Nullable\\(Bool\\)"))
        .forEach(type -> printer.replace(type.span(), type.span().text().replace("Bool", "UInt8")));
    mutation
        .ddl()
        .find(Expression.Call.class)
        .filter(call -> call.is("throwIf"))
        .toList()
        .reversed()
        .forEach(
            call ->
                printer.replace(
                    call.span(),
                    "throwIf(" + printer.print(call.arguments().getFirst().span()) + ")"));
    return printer.print(mutation.span());
  }

  private Step opaque(
      Statement.Definition statement, Ddl.Opaque ddl, DdlTargets targets, String sql) {
    if (ddl.malformed() && IN_DATABASE.contains(ddl.kind())) {
      // Without its tree, nobody can tell which servers must get it.
      var _ = statement.requireWhole();
    }

    boolean local = ddl.populates() || Set.of("ATTACH", "DETACH", "TRUNCATE").contains(ddl.verb());
    if (!IN_DATABASE.contains(ddl.kind()) || ddl.names().isEmpty()) {
      return new Step(
          sql, local ? targets.unlessOnCluster(Reach.EVERY_SERVER) : Reach.EVERY_SERVER, "");
    }
    ObjectName name = name(ddl.names().getFirst());
    return new Step(
        sql,
        ddl.verb().equals("DROP")
            ? dropping(ddl.names(), targets)
            : creating(name, ddl.orReplace(), local, targets),
        name.toString());
  }

  private static List<Step> steps(ObjectName name, Reach reach, List<String> texts) {
    return texts.stream().map(sql -> new Step(sql, reach, name.toString())).toList();
  }

  private TablePairs pairs(String on) {
    return new TablePairs(runs.clusterName(), on);
  }

  /** ClickHouse matches names exactly. */
  private Optional<Table> table(ObjectName name) {
    return Optional.ofNullable(catalog.databases().get(name.database()))
        .map(database -> database.tables().get(name.name()));
  }

  private ObjectName name(Expression.Name written) {
    return ObjectName.of(written, session.database());
  }

  private static String quoted(ObjectName name) {
    return SqlText.qualified(name.database(), name.name());
  }

  private boolean standard() {
    return session.settings().meanStandard();
  }
}
