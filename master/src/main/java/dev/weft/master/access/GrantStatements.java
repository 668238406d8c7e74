package dev.weft.master.access;

import com.google.common.collect.Sets;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.access.Account;
import dev.weft.catalog.access.Accounts;
import dev.weft.catalog.access.Grant;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Scope;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** GRANT and REVOKE, of privileges or of roles, each from after its first word. */
record GrantStatements(TokenCursor cursor, SessionState session, Catalog catalog) {
  AccountChange grant() {
    if (!namesPrivileges("TO")) {
      return roles("TO", Sets::union);
    }
    Set<Grant> named = privileges();
    cursor.expect("TO");
    List<String> holders = AccountNames.list(cursor, session.user());
    boolean grantable = cursor.accept("WITH", "GRANT", "OPTION");
    return change(named, holders, held -> Sets.union(held, with(named, grantable)));
  }

  AccountChange revoke() {
    if (cursor.accept("ALL", "PRIVILEGES", ",", "GRANT", "OPTION", "FROM")
        || cursor.accept("ALL", ",", "GRANT", "OPTION", "FROM")) {
      return change(
          Grant.all(Scope.ALL, false), AccountNames.list(cursor, session.user()), _ -> Set.of());
    }
    if (!namesPrivileges("FROM")) {
      return roles("FROM", Sets::difference);
    }
    boolean onlyOption = cursor.accept("GRANT", "OPTION", "FOR") || cursor.at("GRANT", "OPTION");
    Set<Grant> named =
        cursor.accept("GRANT", "OPTION", "ON") ? Grant.all(scope(), false) : privileges();
    cursor.expect("FROM");
    return change(
        named, AccountNames.list(cursor, session.user()), held -> without(held, named, onlyOption));
  }

  private static Set<Grant> without(Set<Grant> held, Set<Grant> named, boolean onlyOption) {
    Set<Grant> taken =
        Sets.filter(held, grant -> with(named, true).stream().anyMatch(wide -> wide.covers(grant)));
    Set<Grant> kept = Sets.difference(held, taken);
    for (Grant wider : kept) {
      if (with(named, onlyOption).stream().anyMatch(wider::covers)) {
        throw new WeftException(
            ErrorCode.BAD_ARGUMENTS,
            "%s is held ON %s, and a part of a grant cannot be revoked; revoke the whole"
                .formatted(wider.privilege().sql(), wider.scope()));
      }
    }
    return onlyOption ? Sets.union(kept, with(taken, false)) : kept;
  }

  private static Set<Grant> with(Set<Grant> grants, boolean grantable) {
    return grants.stream()
        .map(grant -> new Grant(grant.privilege(), grant.scope(), grantable))
        .collect(Collectors.toSet());
  }

  private static AccountChange change(
      Set<Grant> named, List<String> holders, UnaryOperator<Set<Grant>> edit) {
    return (accounts, rights) -> {
      with(named, true).stream()
          .sorted(Comparator.comparing(Grant::privilege))
          .forEach(rights::require);
      for (String name : holders) {
        Account holder = new Accounts(accounts).named(name);
        Set<Grant> grants = Set.copyOf(edit.apply(holder.grants()));
        accounts.put(
            name,
            holder.withGrants(
                Sets.filter(
                    grants,
                    grant ->
                        grant.grantable()
                            || !grants.contains(
                                new Grant(grant.privilege(), grant.scope(), true)))));
      }
    };
  }

  private AccountChange roles(String preposition, BinaryOperator<Set<String>> edit) {
    List<String> roles = AccountNames.list(cursor, session.user());
    cursor.expect(preposition);
    List<String> holders = AccountNames.list(cursor, session.user());
    return (accounts, rights) -> {
      rights.require(Scope.ALL, Privilege.CREATE_USER);
      requireRoles(accounts, roles);
      for (String name : holders) {
        Account holder = new Accounts(accounts).named(name);
        accounts.put(name, holder.withRoles(edit.apply(holder.roles(), Set.copyOf(roles))));
      }
    };
  }

  static void requireRoles(Map<String, Account> accounts, List<String> names) {
    names.forEach(name -> UserStatements.ofKind(accounts, name, true));
  }

  /** Privileges are followed by ON, and roles are not. */
  private boolean namesPrivileges(String preposition) {
    int ahead = 0;
    while (cursor.peek(ahead).kind() != Token.Kind.END
        && !cursor.peek(ahead).is(preposition)
        && !cursor.peek(ahead).is("ON")) {
      ahead++;
    }
    return cursor.peek(ahead).is("ON");
  }

  private Set<Grant> privileges() {
    if (cursor.accept("ALL")) {
      cursor.accept("PRIVILEGES");
      cursor.expect("ON");
      return Grant.all(scope(), false);
    }
    List<Privilege> privileges = new ArrayList<>();
    do {
      // USAGE is MySQL's word for no privilege, and Weft's SELECT includes SHOW VIEW.
      if (!cursor.accept("USAGE") && !cursor.accept("SHOW", "VIEW")) {
        privileges.add(privilege());
      }
    } while (cursor.accept(","));
    if (cursor.at("(")) {
      throw cursor.error(
          cursor.peek(),
          ErrorCode.NOT_IMPLEMENTED,
          "A grant is on whole tables, and not on columns");
    }
    cursor.expect("ON");
    Scope scope = scope();
    for (Privilege privilege : privileges) {
      if (!privilege.concernsTables() && !scope.equals(Scope.ALL)) {
        throw new WeftException(
            ErrorCode.BAD_ARGUMENTS, privilege.sql() + " can be held only ON *.*");
      }
    }
    return privileges.stream()
        .map(privilege -> new Grant(privilege, scope, false))
        .collect(Collectors.toSet());
  }

  private Privilege privilege() {
    // From the last, so that CREATE USER is not taken for CREATE.
    for (Privilege privilege : List.of(Privilege.values()).reversed()) {
      if (cursor.accept(privilege.sql().split(" ", -1))) {
        return privilege;
      }
    }
    throw cursor.unexpected(
        Stream.of(Privilege.values())
            .map(Privilege::sql)
            .collect(Collectors.joining(", ", "one of ", " or ALL")));
  }

  /** A name that exists gets the catalog's spelling. */
  private Scope scope() {
    cursor.accept("TABLE");
    if (cursor.accept("*", ".", "*")) {
      return Scope.ALL;
    }
    if (cursor.accept("*")) {
      return Scopes.database(session.database(), catalog);
    }
    if (cursor.peek(1).is(".") && cursor.peek(2).is("*")) {
      String database = cursor.name();
      cursor.expect(".", "*");
      return Scopes.database(database, catalog);
    }
    return Scopes.existing(ObjectName.parse(cursor, session.database()), catalog);
  }
}
