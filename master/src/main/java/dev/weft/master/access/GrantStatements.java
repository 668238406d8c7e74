package dev.weft.master.access;

import static java.util.Objects.requireNonNull;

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
import dev.weft.sql.tree.AccountDdl;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** GRANT and REVOKE, of privileges or of roles. */
record GrantStatements(SessionState session, Catalog catalog) {
  AccountChange grant(AccountDdl.Grant grant) {
    Set<Grant> named = privileges(grant.privileges());
    return change(
        named, names(grant.holders()), held -> Sets.union(held, with(named, grant.grantable())));
  }

  AccountChange revoke(AccountDdl.Revoke revoke) {
    Set<Grant> named = privileges(revoke.privileges());
    return change(
        named, names(revoke.holders()), held -> without(held, named, revoke.onlyOption()));
  }

  AccountChange revokeAll(AccountDdl.RevokeAll revoke) {
    return change(Grant.all(Scope.ALL, false), names(revoke.holders()), _ -> Set.of());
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

  AccountChange roles(AccountDdl.AssignRoles statement) {
    List<String> roles = names(statement.roles());
    List<String> holders = names(statement.holders());
    BinaryOperator<Set<String>> edit = statement.granting() ? Sets::union : Sets::difference;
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

  private List<String> names(List<AccountDdl.AccountName> names) {
    return UserStatements.names(names, session.user());
  }

  private Set<Grant> privileges(AccountDdl.Privileges written) {
    Scope scope = scope(written.target());
    if (written.named() == null) {
      return Grant.all(scope, false);
    }
    // USAGE is MySQL's word for no privilege, and Weft's SELECT includes SHOW VIEW.
    List<Privilege> privileges =
        written.named().stream()
            .filter(name -> !name.words().equals("USAGE") && !name.words().equals("SHOW VIEW"))
            .map(GrantStatements::privilege)
            .toList();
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

  private static Privilege privilege(AccountDdl.PrivilegeName name) {
    return Stream.of(Privilege.values())
        .filter(privilege -> privilege.sql().equals(name.words()))
        .findFirst()
        .orElseThrow(
            () ->
                name.span()
                    .error(
                        ErrorCode.SYNTAX_ERROR,
                        "Syntax error: expected "
                            + Stream.of(Privilege.values())
                                .map(Privilege::sql)
                                .collect(Collectors.joining(", ", "one of ", " or ALL"))
                            + ", but found "
                            + name.words()));
  }

  /** A name that exists gets the catalog's spelling. */
  private Scope scope(AccountDdl.Target target) {
    return switch (target.level()) {
      case EVERYTHING -> Scope.ALL;
      case DATABASE ->
          Scopes.database(
              target.name() == null ? session.database() : target.name().last(), catalog);
      case TABLE ->
          Scopes.existing(
              ObjectName.of(requireNonNull(target.name()), session.database()), catalog);
    };
  }
}
