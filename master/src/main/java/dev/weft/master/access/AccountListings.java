package dev.weft.master.access;

import dev.weft.block.Field;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.access.Account;
import dev.weft.catalog.access.Accounts;
import dev.weft.catalog.access.Grant;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Rights;
import dev.weft.catalog.access.Scope;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.Dialect;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Inquiry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** SHOW GRANTS, SHOW USERS and SHOW ROLES. Only those who manage users see any but their own. */
public final class AccountListings {
  private AccountListings() {}

  /** A plan that holds the answer; or none, if the question is another. */
  public static Optional<PhysicalPlan> answer(
      Inquiry inquiry, SessionState session, Catalog catalog) {
    if (!catalog.kind().keepsAccounts()) {
      return Optional.empty();
    }
    Accounts accounts = catalog.accounts();
    Rights rights = accounts.rights(session.login());
    if (inquiry instanceof Inquiry.Grants(_, String account)) {
      String name = Objects.requireNonNullElse(account, session.user());
      if (!name.equals(session.user())) {
        rights.require(Scope.ALL, Privilege.CREATE_USER);
      }
      return Optional.of(
          column("Grants for " + name + "@%", grants(accounts.named(name), accounts), catalog));
    }
    if (inquiry instanceof Inquiry.Accounts(_, boolean roles)) {
      rights.require(Scope.ALL, Privilege.CREATE_USER);
      return Optional.of(
          column(
              "name",
              accounts.byName().values().stream()
                  .filter(account -> account.role() == roles)
                  .map(Account::name)
                  .sorted(),
              catalog));
    }
    return Optional.empty();
  }

  private static PhysicalPlan column(String name, Stream<String> lines, Catalog catalog) {
    return PhysicalPlan.ofRows(
        catalog.version(),
        List.of(new Field(name, Types.STRING)),
        lines.map(line -> List.of(Value.of(line))).toList());
  }

  /** In MySQL's layout, which tools parse. As there, what the roles give is among them. */
  private static Stream<String> grants(Account account, Accounts accounts) {
    Map<Scope, List<Grant>> byScope = new TreeMap<>(Comparator.comparing(Scope::toString));
    accounts
        .rights(account)
        .grants()
        .forEach(
            grant -> byScope.computeIfAbsent(grant.scope(), _ -> new ArrayList<>()).add(grant));
    String holder = " TO " + quoted(account.name());
    List<String> lines = new ArrayList<>();
    if (!byScope.containsKey(Scope.ALL)) {
      lines.add("GRANT USAGE ON *.*" + holder);
    }
    byScope.forEach(
        (scope, grants) -> {
          for (boolean grantable : List.of(false, true)) {
            List<String> privileges =
                grants.stream()
                    .filter(grant -> grant.grantable() == grantable)
                    .map(Grant::privilege)
                    .sorted()
                    .map(Privilege::sql)
                    .toList();
            if (!privileges.isEmpty()) {
              lines.add(
                  "GRANT %s ON %s%s%s"
                      .formatted(
                          grants.containsAll(Grant.all(scope, grantable))
                              ? "ALL PRIVILEGES"
                              : String.join(", ", privileges),
                          scope,
                          holder,
                          grantable ? " WITH GRANT OPTION" : ""));
            }
          }
        });
    account.roles().stream().sorted().forEach(role -> lines.add("GRANT " + quoted(role) + holder));
    return lines.stream();
  }

  private static String quoted(String name) {
    return SqlPrinter.name(name, Dialect.MYSQL) + "@`%`";
  }
}
