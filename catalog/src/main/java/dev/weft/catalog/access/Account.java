package dev.weft.catalog.access;

import dev.weft.plan.trust.Login;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A user, or a role, which cannot log in.
 *
 * @param id distinguishes it from a dropped account of the same name, whose open sessions must get
 *     no rights
 * @param password null if it has none
 * @param roles the names of those that were granted to it
 */
public record Account(
    String name,
    String id,
    boolean role,
    @Nullable Password password,
    Set<Grant> grants,
    Set<String> roles) {
  public static Account create(String name, boolean role, @Nullable Password password) {
    return new Account(name, UUID.randomUUID().toString(), role, password, Set.of(), Set.of());
  }

  /** The identity that this account's sessions carry. */
  public Login login() {
    return new Login(name, id);
  }

  public Account withPassword(@Nullable Password other) {
    return new Account(name, id, role, other, grants, roles);
  }

  public Account withGrants(Set<Grant> others) {
    return new Account(name, id, role, password, Set.copyOf(others), roles);
  }

  public Account withRoles(Set<String> others) {
    return new Account(name, id, role, password, grants, Set.copyOf(others));
  }
}
