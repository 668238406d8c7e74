package dev.weft.catalog.access;

import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One privilege on one scope.
 *
 * @param grantable whether its holder may pass it on
 */
public record Grant(Privilege privilege, Scope scope, boolean grantable) {
  /** What {@code ALL PRIVILEGES} stands for. */
  public static Set<Grant> all(Scope scope, boolean grantable) {
    return Stream.of(Privilege.values())
        .filter(privilege -> privilege.concernsTables() || scope.equals(Scope.ALL))
        .map(privilege -> new Grant(privilege, scope, grantable))
        .collect(Collectors.toUnmodifiableSet());
  }

  public boolean covers(Grant other) {
    return privilege == other.privilege
        && scope.covers(other.scope)
        && (grantable || !other.grantable);
  }
}
