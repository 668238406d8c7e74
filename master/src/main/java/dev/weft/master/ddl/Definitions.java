package dev.weft.master.ddl;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Table;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.master.statistics.MeasuredStatistics;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.planner.Planner;
import dev.weft.planner.outside.OutsideTables;
import dev.weft.shuffle.Messenger;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** Carries out DDL. It blocks, and is safe for many threads. */
public final class Definitions {
  private final DatabaseStatements databases;
  private final TableStatements tables;
  private final ViewStatements views;
  private final ChangeStatements alterations;
  private final MeasuredStatistics statistics;

  public Definitions(
      ZooKeeperCluster cluster,
      Messenger messenger,
      Engine engine,
      MeasuredStatistics statistics,
      Planner planner,
      ExpressionTranslator translator) {
    CatalogChanges changes = new CatalogChanges(cluster, messenger);
    ScratchTables scratch = new ScratchTables(engine);
    ExpressionChecker confinement = new ExpressionChecker(engine);
    OutsideStatements outside = new OutsideStatements(changes, new OutsideTables(engine));
    this.databases = new DatabaseStatements(changes, outside);
    this.tables = new TableStatements(changes, scratch, confinement, outside);
    this.views = new ViewStatements(changes::commit, planner);
    this.alterations =
        new ChangeStatements(
            changes,
            new Rewrites(changes),
            new ColumnChanges(scratch, confinement),
            new RowChanges(confinement, translator),
            scratch);
    this.statistics = statistics;
  }

  /**
   * Returns once every live node has applied the change, with the ids of the tables whose
   * statistics were renewed.
   */
  public Set<Long> execute(String sql, SessionState session) {
    TokenCursor cursor = new TokenCursor(sql, session.settings().get(Settings.SQL_DIALECT));
    if (cursor.accept("CREATE")) {
      create(cursor, session);
    } else if (cursor.accept("DROP", "DATABASE") || cursor.accept("DROP", "SCHEMA")) {
      databases.drop(cursor, session);
    } else if (cursor.accept("DROP", "TABLE") || cursor.accept("DROP", "VIEW")) {
      tables.drop(cursor, cursor.previous().is("VIEW"), session);
    } else if (cursor.accept("UNDROP", "TABLE")) {
      tables.undrop(cursor, session.database());
    } else if (cursor.accept("TRUNCATE")) {
      tables.truncate(cursor, session);
    } else if (cursor.accept("RENAME", "TABLE")) {
      tables.rename(cursor, session.database());
    } else if (cursor.accept("ALTER", "TABLE")) {
      Set<Long> renewed = alterations.alter(cursor, session);
      renewed.forEach(statistics::forget);
      return renewed;
    } else if (cursor.accept("DELETE")) {
      alterations.delete(cursor, session);
    } else if (cursor.accept("UPDATE")) {
      alterations.update(cursor, session);
    } else if (cursor.accept("OPTIMIZE", "TABLE")) {
      long id = alterations.optimize(cursor, session).id();
      statistics.forget(id);
      return Set.of(id);
    } else if (cursor.accept("ANALYZE", "TABLE")) {
      List<Table> named = alterations.named(cursor, session);
      named.forEach(statistics::analyze);
      return named.stream().map(Table::id).collect(Collectors.toSet());
    } else {
      throw unsupported(cursor, cursor.next().text());
    }
    return Set.of();
  }

  private void create(TokenCursor cursor, SessionState session) {
    boolean orReplace = cursor.accept("OR", "REPLACE");
    if (cursor.accept("TABLE")) {
      tables.create(cursor, orReplace, session);
    } else if (cursor.accept("VIEW")) {
      views.create(cursor, orReplace, session);
    } else if (!orReplace && (cursor.accept("DATABASE") || cursor.accept("SCHEMA"))) {
      databases.create(cursor, session.login());
    } else {
      throw unsupported(cursor, orReplace ? "CREATE OR REPLACE" : "CREATE");
    }
  }

  /** Names the kind of object that comes next. */
  private static WeftException unsupported(TokenCursor cursor, String verb) {
    if (cursor.peek().kind() != Token.Kind.WORD) {
      return cursor.unexpected("TABLE, VIEW or DATABASE");
    }
    boolean twoWords = cursor.peek(1).is("VIEW") || cursor.peek(1).is("TABLE");
    String statement =
        verb + " " + cursor.peek().text() + (twoWords ? " " + cursor.peek(1).text() : "");
    return cursor.error(
        cursor.peek(),
        ErrorCode.NOT_IMPLEMENTED,
        statement.toUpperCase(Locale.ROOT) + " is not supported");
  }

  static void expectEnd(TokenCursor cursor) {
    if (cursor.at("ON", "CLUSTER")) {
      throw cursor.error(
          cursor.peek(),
          ErrorCode.NOT_IMPLEMENTED,
          "ON CLUSTER is not needed, since every statement reaches all nodes; leave it out");
    }
    cursor.expectEnd();
  }
}
