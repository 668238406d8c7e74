package dev.weft.plan.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;

/**
 * A user's credentials. The password travels with a query, since an attached ClickHouse runs each
 * scan as its user. On embedded nodes, an authenticated login holds its account's id in the
 * password's place.
 */
public record Login(String user, String password) {
  public static final Login DEFAULT = new Login("default", "");

  /** For HTTP's header Authorization. */
  public String basic() {
    return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
  }

  /** Keeps the password out of logs. */
  @Override
  public String toString() {
    return user;
  }
}
