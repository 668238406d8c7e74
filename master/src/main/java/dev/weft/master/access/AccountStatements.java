package dev.weft.master.access;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.access.Account;
import dev.weft.catalog.access.Accounts;
import dev.weft.catalog.access.Grant;
import dev.weft.catalog.access.Password;
import dev.weft.catalog.access.Scope;
import dev.weft.catalog.store.CatalogDraft;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import dev.weft.sql.lexer.TokenCursor;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Carries out the statements that change users, roles and grants. Each takes effect whole. */
public record AccountStatements(Consumer<Consumer<CatalogDraft>> committer) {
  /** False, with nothing done, if the statement is of another kind. */
  public boolean execute(String sql, SessionState session, Catalog catalog) {
    TokenCursor cursor = new TokenCursor(sql, session.settings().get(Settings.SQL_DIALECT));
    UserStatements users = new UserStatements(cursor, catalog.accounts().rights(session.login()));
    GrantStatements grants = new GrantStatements(cursor, session, catalog);
    AccountChange change;
    if (cursor.accept("CREATE", "USER") || cursor.accept("CREATE", "ROLE")) {
      change = users.create(cursor.previous().is("ROLE"));
    } else if (cursor.accept("DROP", "USER") || cursor.accept("DROP", "ROLE")) {
      change = users.drop(cursor.previous().is("ROLE"));
    } else if (cursor.accept("ALTER", "USER")) {
      change = users.alter();
    } else if (cursor.accept("GRANT")) {
      change = grants.grant();
    } else if (cursor.accept("REVOKE")) {
      change = grants.revoke();
    } else {
      return false;
    }
    cursor.expectEnd();
    committer.accept(
        draft -> {
          Accounts before = draft.catalog().accounts();
          Map<String, Account> accounts = new HashMap<>(before.byName());
          change.apply(accounts, before.rights(session.login()));
          requireAdministrator(new Accounts(accounts));
          draft.setAccounts(accounts.values());
        });
    return true;
  }

  /** Gives {@code default} a password, unless that user has one or is gone. */
  public static void setFirstPassword(CatalogDraft draft, Password password) {
    Accounts before = draft.catalog().accounts();
    before
        .user(Login.DEFAULT.user())
        .filter(user -> user.password() == null)
        .ifPresent(
            user -> {
              Map<String, Account> accounts = new HashMap<>(before.byName());
              accounts.put(user.name(), user.withPassword(password));
              draft.setAccounts(accounts.values());
            });
  }

  /** A privilege that nobody may grant would be lost for good. */
  private static void requireAdministrator(Accounts accounts) {
    Set<Grant> all = Grant.all(Scope.ALL, true);
    if (accounts
        .users()
        .map(accounts::rights)
        .noneMatch(rights -> all.stream().allMatch(rights::holds))) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "Some user must keep ALL PRIVILEGES ON *.* WITH GRANT OPTION; grant that to another first");
    }
  }
}
