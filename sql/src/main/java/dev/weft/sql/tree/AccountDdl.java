package dev.weft.sql.tree;

import dev.weft.sql.Span;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement that changes users, roles or grants. */
public sealed interface AccountDdl extends Ddl {
  /**
   * @param written null for CURRENT_USER
   */
  record AccountName(@Nullable String written) {
    public String or(String current) {
      return written == null ? current : written;
    }
  }

  /**
   * IDENTIFIED BY and its kind.
   *
   * @param nativeHash whether it asks for mysql_native_password
   */
  record Credentials(String password, boolean nativeHash) {
    public static final Credentials NONE = new Credentials("", false);

    @Override
    public String toString() {
      return "[HIDDEN]";
    }
  }

  record NewAccount(AccountName name, Credentials credentials) {}

  /**
   * What a privilege is held on: {@code *.*}, {@code *}, {@code database.*} or a table.
   *
   * @param name null for everything and for the current database
   */
  record Target(Level level, Expression.@Nullable Name name) {
    public enum Level {
      EVERYTHING,
      DATABASE,
      TABLE
    }
  }

  /**
   * @param words in capitals, such as {@code CREATE USER}
   */
  record PrivilegeName(Span span, String words) {}

  /**
   * @param named null for ALL PRIVILEGES
   */
  record Privileges(@Nullable List<PrivilegeName> named, Target target) {}

  record CreateAccounts(
      Span span,
      boolean roles,
      boolean ifAbsent,
      List<NewAccount> accounts,
      List<AccountName> defaultRoles)
      implements AccountDdl {}

  record AlterUser(Span span, boolean ifPresent, AccountName name, Credentials credentials)
      implements AccountDdl {}

  record DropAccounts(Span span, boolean roles, boolean ifPresent, List<AccountName> names)
      implements AccountDdl {}

  record Grant(Span span, Privileges privileges, List<AccountName> holders, boolean grantable)
      implements AccountDdl {}

  /**
   * @param onlyOption whether it takes back only the right to pass them on
   */
  record Revoke(Span span, Privileges privileges, List<AccountName> holders, boolean onlyOption)
      implements AccountDdl {}

  /** MySQL's {@code REVOKE ALL PRIVILEGES, GRANT OPTION}. */
  record RevokeAll(Span span, List<AccountName> holders) implements AccountDdl {}

  /** A GRANT or a REVOKE of roles. */
  record AssignRoles(
      Span span, boolean granting, List<AccountName> roles, List<AccountName> holders)
      implements AccountDdl {}
}
