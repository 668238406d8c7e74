package dev.weft.master.access;

import com.google.common.collect.Sets;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.access.Account;
import dev.weft.catalog.access.Accounts;
import dev.weft.catalog.access.Password;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Rights;
import dev.weft.catalog.access.Scope;
import dev.weft.sql.tree.AccountDdl;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** CREATE, ALTER and DROP of users and roles. */
record UserStatements(Rights asker) {
  AccountChange create(AccountDdl.CreateAccounts statement) {
    asker.require(Scope.ALL, Privilege.CREATE_USER);
    List<Account> created =
        statement.accounts().stream()
            .map(
                account ->
                    Account.create(
                        account.name().or(asker.user()),
                        statement.roles(),
                        password(account.credentials())))
            .toList();
    List<String> roles = names(statement.defaultRoles(), asker.user());
    return (accounts, _) -> {
      GrantStatements.requireRoles(accounts, roles);
      for (Account account : created) {
        if (accounts.putIfAbsent(account.name(), account.withRoles(Set.copyOf(roles))) != null
            && !statement.ifAbsent()) {
          throw new WeftException(
              ErrorCode.USER_ALREADY_EXISTS,
              "A user or role " + SqlText.string(account.name()) + " already exists");
        }
      }
    };
  }

  /** Anyone may change their own password. */
  AccountChange alter(AccountDdl.AlterUser statement) {
    String name = statement.name().or(asker.user());
    if (!name.equals(asker.user())) {
      asker.require(Scope.ALL, Privilege.CREATE_USER);
    }
    Password password = password(statement.credentials());
    if (password == null) {
      // It would keep the cluster from starting beyond loopback.
      asker.require(Scope.ALL, Privilege.CREATE_USER);
    }
    return (accounts, _) -> {
      if (!statement.ifPresent() || accounts.containsKey(name)) {
        accounts.put(name, ofKind(accounts, name, false).withPassword(password));
      }
    };
  }

  AccountChange drop(AccountDdl.DropAccounts statement) {
    asker.require(Scope.ALL, Privilege.CREATE_USER);
    List<String> names = names(statement.names(), asker.user());
    return (accounts, _) -> {
      for (String name : names) {
        if (!statement.ifPresent() || accounts.containsKey(name)) {
          accounts.remove(ofKind(accounts, name, statement.roles()).name());
        }
      }
      accounts.replaceAll(
          (_, account) -> account.withRoles(Sets.difference(account.roles(), Set.copyOf(names))));
    };
  }

  static Account ofKind(Map<String, Account> accounts, String name, boolean role) {
    Account account = new Accounts(accounts).named(name);
    if (account.role() != role) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          SqlText.string(name) + (role ? " is a user, not a role" : " is a role, not a user"));
    }
    return account;
  }

  static List<String> names(List<AccountDdl.AccountName> names, String currentUser) {
    return names.stream().map(name -> name.or(currentUser)).toList();
  }

  private static @Nullable Password password(AccountDdl.Credentials credentials) {
    return credentials.password().isEmpty()
        ? null
        : Password.of(credentials.password(), credentials.nativeHash());
  }
}
