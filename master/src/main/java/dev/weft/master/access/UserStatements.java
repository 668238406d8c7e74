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
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** CREATE, ALTER and DROP of users and roles, each from after its first two words. */
record UserStatements(TokenCursor cursor, Rights asker) {
  private static final int LONGEST_PASSWORD = 200;
  private static final String NATIVE = "mysql_native_password";

  /** Each stands for Weft's own salted hash. */
  private static final List<String> SALTED = List.of("caching_sha2_password", "sha256_password");

  AccountChange create(boolean role) {
    asker.require(Scope.ALL, Privilege.CREATE_USER);
    boolean ifAbsent = cursor.accept("IF", "NOT", "EXISTS");
    List<Account> created = new ArrayList<>();
    do {
      String name = AccountNames.one(cursor, asker.user());
      created.add(Account.create(name, role, role || !atPassword() ? null : password()));
    } while (cursor.accept(","));
    List<String> roles =
        cursor.accept("DEFAULT", "ROLE") ? AccountNames.list(cursor, asker.user()) : List.of();
    return (accounts, _) -> {
      GrantStatements.requireRoles(accounts, roles);
      for (Account account : created) {
        if (accounts.putIfAbsent(account.name(), account.withRoles(Set.copyOf(roles))) != null
            && !ifAbsent) {
          throw new WeftException(
              ErrorCode.USER_ALREADY_EXISTS,
              "A user or role " + SqlText.string(account.name()) + " already exists");
        }
      }
    };
  }

  /** Anyone may change their own password. */
  AccountChange alter() {
    boolean ifPresent = cursor.accept("IF", "EXISTS");
    String name = AccountNames.one(cursor, asker.user());
    if (!name.equals(asker.user())) {
      asker.require(Scope.ALL, Privilege.CREATE_USER);
    }
    if (!atPassword()) {
      throw cursor.unexpected("IDENTIFIED BY or NOT IDENTIFIED");
    }
    Password password = password();
    if (password == null) {
      // It would keep the cluster from starting beyond loopback.
      asker.require(Scope.ALL, Privilege.CREATE_USER);
    }
    return (accounts, _) -> {
      if (!ifPresent || accounts.containsKey(name)) {
        accounts.put(name, ofKind(accounts, name, false).withPassword(password));
      }
    };
  }

  AccountChange drop(boolean role) {
    asker.require(Scope.ALL, Privilege.CREATE_USER);
    boolean ifPresent = cursor.accept("IF", "EXISTS");
    List<String> names = AccountNames.list(cursor, asker.user());
    return (accounts, _) -> {
      for (String name : names) {
        if (!ifPresent || accounts.containsKey(name)) {
          accounts.remove(ofKind(accounts, name, role).name());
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

  private boolean atPassword() {
    return cursor.at("IDENTIFIED") || cursor.at("NOT", "IDENTIFIED");
  }

  /** No error repeats what stands where the password should. */
  private @Nullable Password password() {
    if (cursor.accept("NOT", "IDENTIFIED") || cursor.accept("IDENTIFIED", "WITH", "no_password")) {
      return null;
    }
    cursor.expect("IDENTIFIED");
    String plugin =
        cursor.accept("WITH") ? cursor.next().text().toLowerCase(Locale.ROOT) : SALTED.getFirst();
    if (!plugin.equals(NATIVE) && !SALTED.contains(plugin)) {
      throw cursor.error(
          cursor.previous(),
          ErrorCode.NOT_IMPLEMENTED,
          "IDENTIFIED WITH takes " + String.join(", ", SALTED) + " or " + NATIVE);
    }
    if (!cursor.accept("BY") || cursor.peek().kind() != Token.Kind.STRING) {
      throw cursor.error(
          cursor.peek(),
          ErrorCode.SYNTAX_ERROR,
          "Syntax error: expected BY and a password in quotes");
    }
    Token token = cursor.next();
    if (token.bytes().length > LONGEST_PASSWORD || !token.text().matches("[^\\x00\\p{Cs}]*")) {
      throw cursor.error(
          token,
          ErrorCode.BAD_ARGUMENTS,
          "A password takes at most " + LONGEST_PASSWORD + " bytes of UTF-8, and no zero byte");
    }
    return token.text().isEmpty() ? null : Password.of(token.text(), plugin.equals(NATIVE));
  }
}
