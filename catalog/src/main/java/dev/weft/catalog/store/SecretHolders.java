package dev.weft.catalog.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.plan.trust.Trust;
import java.security.MessageDigest;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.server.AuthenticationHelper;
import org.apache.zookeeper.server.ServerCnxn;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;
import org.apache.zookeeper.server.auth.ProviderRegistry;

/**
 * ZooKeeper's own {@code digest} scheme lets anyone in, under an identity of their choice. In the
 * embedded server this takes its place, and admits only holders of the cluster's secret.
 */
public final class SecretHolders extends DigestAuthenticationProvider {
  static final String SCHEME = "digest";

  /** ZooKeeper makes one provider for the whole process. */
  private static volatile byte[] admitted = new byte[0];

  static byte[] credentials(Trust trust) {
    return ("weft:" + trust.derive("zookeeper")).getBytes(UTF_8);
  }

  /** Call it before the server starts. */
  static void admitOnly(Trust trust) {
    admitted = credentials(trust);
    String key = ProviderRegistry.AUTHPROVIDER_PROPERTY_PREFIX + "weft";
    System.setProperty(key, SecretHolders.class.getName());
    ProviderRegistry.initialize();
    System.setProperty(AuthenticationHelper.ENFORCE_AUTH_ENABLED, "true");
    System.setProperty(AuthenticationHelper.ENFORCE_AUTH_SCHEMES, SCHEME);
  }

  @Override
  public KeeperException.Code handleAuthentication(ServerCnxn connection, byte[] shown) {
    return MessageDigest.isEqual(shown, admitted)
        ? super.handleAuthentication(connection, shown)
        : KeeperException.Code.AUTHFAILED;
  }
}
