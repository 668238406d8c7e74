package dev.weft.catalog.access;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One user's effective privileges. A denial depends only on the names, so it does not reveal
 * whether the objects exist.
 */
public record Rights(String user, Set<Grant> grants) {
  public boolean has(Privilege privilege, Scope scope) {
    return holds(new Grant(privilege, scope, false));
  }

  public boolean readsAll() {
    return has(Privilege.SELECT, Scope.ALL);
  }

  /** Whether any grant concerns the database, or a table in it. */
  public boolean knows(String database) {
    return ownsTemporary(database)
        || grants.stream()
            .anyMatch(
                grant ->
                    grant.privilege().concernsTables()
                        && (grant.scope().database() == null
                            || database.equals(grant.scope().database())));
  }

  public void require(Scope scope, Privilege... privileges) {
    for (Privilege privilege : privileges) {
      require(new Grant(privilege, scope, false));
    }
  }

  public void require(Grant needed) {
    if (!holds(needed)) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          "Access denied for user %s: this needs %s ON %s%s"
              .formatted(
                  SqlText.string(user),
                  needed.privilege().sql(),
                  needed.scope(),
                  needed.grantable() ? " WITH GRANT OPTION" : ""));
    }
  }

  public void requireKnown(String database) {
    if (!knows(database)) {
      throw new WeftException(
          ErrorCode.DATABASE_ACCESS_DENIED,
          "Access denied for user %s to database %s"
              .formatted(SqlText.string(user), SqlText.string(database)));
    }
  }

  public boolean holds(Grant needed) {
    for (Grant grant : grants) {
      if (grant.covers(needed)) {
        return true;
      }
    }
    return needed.privilege().concernsTables()
        && !needed.grantable()
        && ownsTemporary(needed.scope().database());
  }

  /** A user who may create any table may do anything with temporary ones. */
  private boolean ownsTemporary(@Nullable String database) {
    return database != null
        && TemporaryDatabases.isOfUser(database, user)
        && grants.stream().anyMatch(grant -> grant.privilege() == Privilege.CREATE);
  }
}
