package dev.weft.deploy.server;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.access.Account;
import dev.weft.catalog.access.Accounts;
import dev.weft.catalog.access.Password;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.master.access.AccountStatements;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;

/** Keeps a cluster in which some user has no password off the network. */
final class NetworkExposureCheck {
  /** In the master's environment, so that no file and no command line holds the password. */
  static final String PASSWORD_VARIABLE = "WEFT_DEFAULT_PASSWORD";

  private static final Duration MOST_WAITING = Duration.ofMinutes(1);

  private NetworkExposureCheck() {}

  static void setFirstPassword(ZooKeeperCluster cluster) {
    String text = System.getenv().getOrDefault(PASSWORD_VARIABLE, "");
    if (!text.isEmpty()) {
      Password password = Password.of(text, false);
      cluster.store().update(draft -> AccountStatements.setFirstPassword(draft, password));
    }
  }

  /** A node may be started before its master has set the first password. */
  static void checkNode(ZooKeeperCluster cluster, String host) throws UnknownHostException {
    if (!isLoopback(host)) {
      var _ =
          cluster
              .changes()
              .await(
                  MOST_WAITING,
                  () ->
                      withoutPassword(cluster.latestCatalog().accounts()).isEmpty()
                          || !cluster.liveMasters().isEmpty());
    }
    check(cluster.latestCatalog().accounts(), host);
  }

  /** Refuses a host beyond loopback, while a user has no password. */
  static void check(Accounts accounts, String host) throws UnknownHostException {
    List<String> users = withoutPassword(accounts);
    if (!isLoopback(host) && !users.isEmpty()) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "Will not listen on %s while these users have no password: %s. Start the master with %s set, or run ALTER USER on loopback"
              .formatted(host, String.join(", ", users), PASSWORD_VARIABLE));
    }
  }

  private static boolean isLoopback(String host) throws UnknownHostException {
    return InetAddress.getByName(host).isLoopbackAddress();
  }

  private static List<String> withoutPassword(Accounts accounts) {
    return accounts
        .users()
        .filter(user -> user.password() == null)
        .map(Account::name)
        .sorted()
        .toList();
  }
}
