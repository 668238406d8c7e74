package dev.weft.master.ddl;

import com.google.common.base.Suppliers;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineDictionaries;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.master.statistics.MeasuredStatistics;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.settings.SessionState;
import dev.weft.planner.function.EngineFunctions;
import dev.weft.planner.outside.OutsideTables;
import dev.weft.shuffle.Messenger;
import dev.weft.sql.tree.AccountDdl;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.EmbeddedDdl;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Carries out DDL. It blocks, and is safe for many threads. */
public final class Definitions {
  private final DatabaseStatements databases;
  private final TableStatements tables;
  private final ViewStatements views;
  private final MaterializedViewStatements materializedViews;
  private final DictionaryStatements dictionaries;
  private final FunctionStatements functions;
  private final ChangeStatements alterations;
  private final MeasuredStatistics statistics;

  public Definitions(
      ZooKeeperCluster cluster,
      Messenger messenger,
      Engine engine,
      MeasuredStatistics statistics,
      ViewColumns viewColumns,
      ExpressionTranslator translator) {
    CatalogChanges changes = new CatalogChanges(cluster, messenger);
    ScratchTables scratch = new ScratchTables(engine);
    ExpressionChecker confinement = new ExpressionChecker(engine);
    OutsideStatements outside = new OutsideStatements(changes, new OutsideTables(engine));
    this.databases = new DatabaseStatements(changes, outside);
    this.tables =
        new TableStatements(changes, scratch, confinement, outside, new MySqlFormulas(translator));
    this.views = new ViewStatements(changes::commit, viewColumns);
    this.materializedViews = new MaterializedViewStatements(changes, tables, viewColumns);
    this.dictionaries =
        new DictionaryStatements(changes, tables, confinement, new EngineDictionaries(engine));
    this.functions =
        new FunctionStatements(changes, Suppliers.memoize(() -> new EngineFunctions(engine)));
    this.alterations =
        new ChangeStatements(
            changes,
            confinement,
            new TableAlterations(scratch, confinement, translator),
            new RowChanges(confinement, translator),
            scratch);
    this.statistics = statistics;
  }

  /**
   * Returns once every live node has applied the change, with the ids of the tables whose
   * statistics were renewed.
   */
  public Set<Long> execute(Ddl statement, SessionState session) {
    switch (statement) {
      case Ddl.CreateDatabase create -> databases.create(create, session.login());
      case Ddl.CreateTable create -> tables.create(create, session);
      case Ddl.CreateView create -> views.create(create, session);
      case EmbeddedDdl.CreateMaterializedView create -> materializedViews.create(create, session);
      case EmbeddedDdl.CreateDictionary create -> dictionaries.create(create, session);
      case EmbeddedDdl.CreateFunction create -> functions.create(create);
      case EmbeddedDdl.DropFunction drop -> functions.drop(drop);
      case EmbeddedDdl.Exchange exchange -> tables.exchange(exchange, session.database());
      case EmbeddedDdl.CreateIndex create -> tables.createIndex(create, session);
      case Ddl.Drop drop when drop.kind() == Ddl.ObjectKind.DATABASE ->
          databases.drop(drop, session);
      case Ddl.Drop drop -> tables.drop(drop, session);
      case Ddl.Undrop undrop -> tables.undrop(undrop, session.database());
      case Ddl.Truncate truncate -> tables.truncate(truncate, session);
      case Ddl.Rename rename -> tables.rename(rename, session.database());

      case Ddl.AcceptLoss loss -> {
        return forgetStatistics(alterations.acceptLoss(loss, session));
      }
      case Ddl.Optimize optimize -> {
        return forgetStatistics(alterations.optimize(optimize, session));
      }
      case Ddl.Analyze analyze -> {
        List<Table> named =
            analyze.tables().stream().map(name -> alterations.table(name, session)).toList();
        named.forEach(statistics::analyze);
        return named.stream().map(Table::id).collect(Collectors.toSet());
      }
      case EmbeddedDdl.DropIndex _,
          EmbeddedDdl.Temporary _,
          AccountDdl _,
          Ddl.Alter _,
          Ddl.Mutation _,
          Ddl.Backup _,
          Ddl.Restore _,
          Ddl.ChangeNode _,
          Ddl.ChangeResourceGroup _,
          Ddl.EmptyTrash _,
          Ddl.Opaque _ ->
          throw new IllegalArgumentException("Not a statement that a master carries out alone");
    }
    return Set.of();
  }

  /** For an ALTER, a DELETE or an UPDATE. */
  public MasterReply.ChangePlan plan(Ddl statement, SessionState session) {
    return alterations.plan(statement, session);
  }

  public void commit(Ddl.Alter statement, MasterRequest.CommitChange request) {
    alterations.commit(statement, request);
  }

  private Set<Long> forgetStatistics(Table table) {
    statistics.forget(table.id());
    return Set.of(table.id());
  }
}
