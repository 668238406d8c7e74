package dev.weft.deploy.config;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.ckbridge.server.ServerAccess;
import dev.weft.plan.trust.Login;
import java.net.URI;
import java.net.URISyntaxException;

/**
 * Weft's own login on attached servers. Its password comes from the environment, so that no file
 * and no command line holds it.
 */
public final class Account {
  public static final String PASSWORD_VARIABLE = "WEFT_CLICKHOUSE_PASSWORD";

  private Account() {}

  public static Login of(String user) {
    return new Login(user, System.getenv().getOrDefault(PASSWORD_VARIABLE, ""));
  }

  static ServerAccess in(ConfigFile file) {
    return new ServerAccess(
        of(file.text("clickhouse_user").orElse(Login.DEFAULT.user())),
        file.text("clickhouse_authority").map(_ -> file.path("clickhouse_authority")).orElse(null));
  }

  /** Parses the URL of a server's HTTP port, which must hold nothing else. */
  public static URI url(String text) {
    try {
      URI url = new URI(text);
      if (url.getHost() != null
          && String.valueOf(url.getScheme()).matches("https?")
          && url.getUserInfo() == null
          && url.getQuery() == null) {
        return url;
      }
    } catch (URISyntaxException _) {
      // The refusal below says what is wanted, without repeating a password.
    }
    throw new WeftException(
        ErrorCode.BAD_ARGUMENTS,
        "The URL must be that of a ClickHouse server's HTTP port, such as http://127.0.0.1:8123; the password goes in "
            + PASSWORD_VARIABLE);
  }
}
