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
import dev.weft.plan.trust.Login;
import dev.weft.sql.tree.AccountDdl;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Carries out the statements that change users, roles and grants. Each takes effect whole. */
public record AccountStatements(Consumer<Consumer<CatalogDraft>> committer) {
  public void execute(AccountDdl statement, SessionState session, Catalog catalog) {
    UserStatements users = new UserStatements(catalog.accounts().rights(session.login()));
    GrantStatements grants = new GrantStatements(session, catalog);
    AccountChange change =
        switch (statement) {
          case AccountDdl.CreateAccounts create -> users.create(create);
          case AccountDdl.AlterUser alter -> users.alter(alter);
          case AccountDdl.DropAccounts drop -> users.drop(drop);
          case AccountDdl.Grant grant -> grants.grant(grant);
          case AccountDdl.Revoke revoke -> grants.revoke(revoke);
          case AccountDdl.RevokeAll revoke -> grants.revokeAll(revoke);
          case AccountDdl.AssignRoles roles -> grants.roles(roles);
        };
    committer.accept(
        draft -> {
          Accounts before = draft.catalog().accounts();
          Map<String, Account> accounts = new HashMap<>(before.byName());
          change.apply(accounts, before.rights(session.login()));
          requireAdministrator(new Accounts(accounts));
          draft.setAccounts(accounts.values());
        });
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
