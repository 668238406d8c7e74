package dev.weft.sql.parser;

import dev.weft.block.error.ErrorCode;
import dev.weft.sql.RawBytes;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import dev.weft.sql.tree.AccountDdl;
import dev.weft.sql.tree.AccountDdl.AccountName;
import dev.weft.sql.tree.AccountDdl.Credentials;
import dev.weft.sql.tree.AccountDdl.Target;
import dev.weft.sql.tree.Expression;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Parses the statements about users, roles and grants, as MySQL or ClickHouse spells them. */
final class AccountParser {

  private static final int LONGEST_NAME = 64;
  private static final int LONGEST_PASSWORD = 200;
  private static final String NATIVE = "mysql_native_password";

  /** Each stands for Weft's own salted hash. */
  private static final List<String> SALTED = List.of("caching_sha2_password", "sha256_password");

  private final Grammar grammar;
  private final TokenCursor cursor;

  AccountParser(Grammar grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
  }

  /**
   * What follows a statement's first word; or null, with nothing taken, if it is of another kind.
   */
  @Nullable AccountDdl statement(Token verb) {
    return switch (verb.keyword()) {
      case "CREATE" ->
          cursor.acceptAny("USER", "ROLE") ? create(verb, cursor.previous().is("ROLE")) : null;
      case "DROP" ->
          cursor.acceptAny("USER", "ROLE") ? drop(verb, cursor.previous().is("ROLE")) : null;
      case "ALTER" -> cursor.accept("USER") ? alter(verb) : null;
      case "GRANT" -> namesPrivileges("TO") ? grant(verb) : roles(verb, "TO");
      case "REVOKE" -> revoke(verb);
      default -> null;
    };
  }

  AccountName name() {
    if (cursor.accept("CURRENT_USER") || cursor.accept("USER", "(", ")")) {
      cursor.accept("(", ")");
      return new AccountName(null);
    }
    String name = text();
    // HTTP's Basic authentication ends a name at its first colon.
    if (!name.matches("[^:\\p{Cc}\\p{Cs}]{1," + LONGEST_NAME + "}")) {
      throw cursor.error(
          cursor.previous(),
          ErrorCode.BAD_ARGUMENTS,
          "The name of a user or a role takes 1 to " + LONGEST_NAME + " characters, and no colon");
    }
    if (cursor.peek().kind() == Token.Kind.VARIABLE) {
      Token at = cursor.next();
      if (!at.text().equals("@") || !text().equals("%")) {
        throw cursor.error(
            at,
            ErrorCode.NOT_IMPLEMENTED,
            "A user is not tied to a host; write '%' or leave the host out");
      }
    }
    return new AccountName(name);
  }

  private List<AccountName> names() {
    return cursor.commaSeparated(this::name);
  }

  private String text() {
    return cursor.peek().isString() ? cursor.next().text() : cursor.name();
  }

  private AccountDdl create(Token verb, boolean roles) {
    boolean ifAbsent = cursor.accept("IF", "NOT", "EXISTS");
    List<AccountDdl.NewAccount> accounts =
        cursor.commaSeparated(
            () ->
                new AccountDdl.NewAccount(
                    name(), !roles && atCredentials() ? credentials() : Credentials.NONE));
    List<AccountName> defaultRoles = cursor.accept("DEFAULT", "ROLE") ? names() : List.of();
    return new AccountDdl.CreateAccounts(
        cursor.from(verb), roles, ifAbsent, accounts, defaultRoles);
  }

  private AccountDdl alter(Token verb) {
    boolean ifPresent = cursor.accept("IF", "EXISTS");
    AccountName name = name();
    if (!atCredentials()) {
      throw cursor.unexpected("IDENTIFIED BY or NOT IDENTIFIED");
    }
    Credentials credentials = credentials();
    return new AccountDdl.AlterUser(cursor.from(verb), ifPresent, name, credentials);
  }

  private AccountDdl drop(Token verb, boolean roles) {
    boolean ifPresent = cursor.accept("IF", "EXISTS");
    List<AccountName> names = names();
    return new AccountDdl.DropAccounts(cursor.from(verb), roles, ifPresent, names);
  }

  private boolean atCredentials() {
    return cursor.at("IDENTIFIED") || cursor.at("NOT", "IDENTIFIED");
  }

  private Credentials credentials() {
    if (cursor.accept("NOT", "IDENTIFIED") || cursor.accept("IDENTIFIED", "WITH", "NO_PASSWORD")) {
      return Credentials.NONE;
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
    if (!cursor.accept("BY") || !cursor.peek().isString()) {
      throw cursor.unexpected("BY and a password in quotes");
    }
    Token password = cursor.next();
    if (RawBytes.encode(password.text()).length > LONGEST_PASSWORD
        || !password.text().matches("[^\\x00\\p{Cs}]*")) {
      throw cursor.error(
          password,
          ErrorCode.BAD_ARGUMENTS,
          "A password takes at most " + LONGEST_PASSWORD + " bytes of UTF-8, and no zero byte");
    }
    return new Credentials(password.text(), plugin.equals(NATIVE));
  }

  private AccountDdl grant(Token verb) {
    AccountDdl.Privileges privileges = privileges();
    cursor.expect("TO");
    List<AccountName> holders = names();
    boolean grantable = cursor.accept("WITH", "GRANT", "OPTION");
    return new AccountDdl.Grant(cursor.from(verb), privileges, holders, grantable);
  }

  private AccountDdl revoke(Token verb) {
    if (cursor.accept("ALL", "PRIVILEGES", ",", "GRANT", "OPTION", "FROM")
        || cursor.accept("ALL", ",", "GRANT", "OPTION", "FROM")) {
      List<AccountName> holders = names();
      return new AccountDdl.RevokeAll(cursor.from(verb), holders);
    }
    if (!namesPrivileges("FROM")) {
      return roles(verb, "FROM");
    }
    boolean onlyOption = cursor.accept("GRANT", "OPTION", "FOR") || cursor.at("GRANT", "OPTION");
    AccountDdl.Privileges privileges =
        cursor.accept("GRANT", "OPTION", "ON")
            ? new AccountDdl.Privileges(null, target())
            : privileges();
    cursor.expect("FROM");
    List<AccountName> holders = names();
    return new AccountDdl.Revoke(cursor.from(verb), privileges, holders, onlyOption);
  }

  private AccountDdl roles(Token verb, String preposition) {
    List<AccountName> roles = names();
    cursor.expect(preposition);
    List<AccountName> holders = names();
    return new AccountDdl.AssignRoles(cursor.from(verb), verb.is("GRANT"), roles, holders);
  }

  /** Privileges are followed by ON, and roles are not. */
  private boolean namesPrivileges(String preposition) {
    int ahead = 0;
    while (!cursor.peek(ahead).endsStatement()
        && !cursor.peek(ahead).is(preposition)
        && !cursor.peek(ahead).is("ON")) {
      ahead++;
    }
    return cursor.peek(ahead).is("ON");
  }

  private AccountDdl.Privileges privileges() {
    List<AccountDdl.PrivilegeName> named =
        cursor.accept("ALL", "PRIVILEGES") || cursor.accept("ALL")
            ? null
            : cursor.commaSeparated(this::privilege);
    if (cursor.at("(")) {
      throw cursor.error(
          cursor.peek(),
          ErrorCode.NOT_IMPLEMENTED,
          "A grant is on whole tables, and not on columns");
    }
    cursor.expect("ON");
    return new AccountDdl.Privileges(named, target());
  }

  private AccountDdl.PrivilegeName privilege() {
    Token first = cursor.peek();
    StringJoiner words = new StringJoiner(" ");
    while (cursor.peek().kind() == Token.Kind.WORD && !cursor.at("ON")) {
      words.add(cursor.next().keyword());
    }
    if (words.length() == 0) {
      throw cursor.unexpected("a privilege");
    }
    return new AccountDdl.PrivilegeName(cursor.from(first), words.toString());
  }

  private Target target() {
    cursor.accept("TABLE");
    if (cursor.accept("*", ".", "*")) {
      return new Target(Target.Level.EVERYTHING, null);
    }
    if (cursor.accept("*")) {
      return new Target(Target.Level.DATABASE, null);
    }
    if (!cursor.peek(1).is(".") || !cursor.peek(2).is("*")) {
      return new Target(Target.Level.TABLE, grammar.qualifiedName());
    }
    Expression.Name database = grammar.simpleName();
    cursor.expect(".", "*");
    return new Target(Target.Level.DATABASE, database);
  }
}
