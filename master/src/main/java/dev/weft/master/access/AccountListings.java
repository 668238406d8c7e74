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
import dev.weft.plan.settings.Settings;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** SHOW GRANTS, SHOW USERS and SHOW ROLES. Only those who manage users see any but their own. */
public final class AccountListings {
  private AccountListings() {}

  /** A plan that holds the answer; or none, if the text is another kind of statement. */
  public static Optional<PhysicalPlan> answer(String sql, SessionState session, Catalog catalog) {
    TokenCursor cursor = new TokenCursor(sql, session.settings().get(Settings.SQL_DIALECT));
    if (catalog.attached() != null
        || Stream.of("GRANTS", "USERS", "ROLES").noneMatch(word -> cursor.accept("SHOW", word))) {
      return Optional.empty();
    }
    Token subject = cursor.previous();
    Accounts accounts = catalog.accounts();
    Rights rights = accounts.rights(session.login());
    String name =
        subject.is("GRANTS") && cursor.accept("FOR")
            ? AccountNames.one(cursor, session.user())
            : session.user();
    cursor.expectEnd();
    if (!subject.is("GRANTS") || !name.equals(session.user())) {
      rights.require(Scope.ALL, Privilege.CREATE_USER);
    }
    Stream<String> lines =
        subject.is("GRANTS")
            ? grants(accounts.named(name), accounts)
            : accounts.byName().values().stream()
                .filter(account -> account.role() == subject.is("ROLES"))
                .map(Account::name)
                .sorted();
    return Optional.of(
        PhysicalPlan.ofRows(
            catalog.version(),
            List.of(
                new Field(
                    subject.is("GRANTS") ? "Grants for " + name + "@%" : "name", Types.STRING)),
            lines.map(line -> List.of(Value.of(line))).toList()));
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
    return Phrase.quoted(name, Dialect.MYSQL) + "@`%`";
  }
}
