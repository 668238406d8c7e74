package dev.weft.catalog.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weft.plan.trust.Trust;
import java.security.MessageDigest;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.server.AuthenticationHelper;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;
import org.apache.zookeeper.server.auth.ProviderRegistry;
import org.apache.zookeeper.server.auth.ServerAuthenticationProvider;
import org.jspecify.annotations.Nullable;

/**
 * Replaces ZooKeeper's {@code digest} scheme in the embedded server. The original admits anyone,
 * under an identity of their choice; this admits only holders of the cluster's secret.
 */
public final class SecretAuthenticationProvider extends ServerAuthenticationProvider {
  static final String SCHEME = "digest";

  /** ZooKeeper makes one provider for the whole process. */
  private static volatile byte[] admitted = new byte[0];

  private static volatile @Nullable ZooKeeperServer server;

  private final DigestAuthenticationProvider digest = new DigestAuthenticationProvider();

  /** The server that last admitted a client. ZooKeeper's embedding API gives no other handle. */
  static ZooKeeperServer server() {
    return requireNonNull(server);
  }

  static byte[] credentials(Trust trust) {
    return ("weft:" + trust.derive("zookeeper")).getBytes(UTF_8);
  }

  /** Call it before the server starts. */
  static void admitOnly(Trust trust) {
    admitted = credentials(trust);
    String key = ProviderRegistry.AUTHPROVIDER_PROPERTY_PREFIX + "weft";
    System.setProperty(key, SecretAuthenticationProvider.class.getName());
    ProviderRegistry.initialize();
    System.setProperty(AuthenticationHelper.ENFORCE_AUTH_ENABLED, "true");
    System.setProperty(AuthenticationHelper.ENFORCE_AUTH_SCHEMES, SCHEME);
  }

  @Override
  public KeeperException.Code handleAuthentication(ServerObjs call, byte[] shown) {
    if (!MessageDigest.isEqual(shown, admitted)) {
      return KeeperException.Code.AUTHFAILED;
    }
    server = call.getZks();
    return digest.handleAuthentication(call.getCnxn(), shown);
  }

  /**
   * Every authenticated client passes every ACL, also one that was written under an earlier secret.
   */
  @Override
  public boolean matches(ServerObjs call, MatchValues values) {
    return true;
  }

  @Override
  public String getScheme() {
    return SCHEME;
  }

  @Override
  public boolean isAuthenticated() {
    return true;
  }

  @Override
  public boolean isValid(String id) {
    return digest.isValid(id);
  }
}
