package dev.weft.catalog.store;

import dev.weft.plan.trust.Trust;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.util.List;
import javax.net.ssl.SSLSocket;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.zookeeper.ClientCnxnSocketNetty;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ConnectStringParser;
import org.apache.zookeeper.client.StaticHostProvider;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.common.ClientX509Util;
import org.apache.zookeeper.common.X509Exception;
import org.apache.zookeeper.data.ACL;

/**
 * Sets up ZooKeeper clients that authenticate with the cluster's secret, and protect their znodes
 * with an ACL.
 */
final class TrustedClients {
  private static final int PROBE_MILLIS = 2000;

  private TrustedClients() {}

  static CuratorFrameworkFactory.Builder builder(ZooKeeperAddress address, Trust trust) {
    return CuratorFrameworkFactory.builder()
        .connectString(address.servers())
        .authorization(
            SecretAuthenticationProvider.SCHEME, SecretAuthenticationProvider.credentials(trust))
        .aclProvider(new CreatorOnly())
        .zookeeperFactory(
            (servers, timeout, watcher, readOnly) ->
                new ZooKeeper(
                    servers,
                    timeout,
                    watcher,
                    readOnly,
                    new StaticHostProvider(
                        new ConnectStringParser(servers).getServerAddresses(),
                        TrustedClients::addresses),
                    clientConfiguration(address, trust)));
  }

  /**
   * Whether every server presents an untrusted certificate. ZooKeeper's client would retry for ever
   * without reporting the cause.
   */
  static boolean allAreStrangers(ZooKeeperAddress address, Trust trust) {
    return address.authority() != null
        && address.sockets().stream()
            .allMatch(server -> isStranger(server, clientConfiguration(address, trust)));
  }

  private static boolean isStranger(InetSocketAddress server, ZKClientConfig configuration) {
    try (ClientX509Util tls = new ClientX509Util();
        SSLSocket socket =
            (SSLSocket) tls.createSSLContext(configuration).getSocketFactory().createSocket()) {
      socket.setSoTimeout(PROBE_MILLIS);
      socket.connect(new InetSocketAddress(server.getHostString(), server.getPort()), PROBE_MILLIS);
      socket.startHandshake();
      return false;
    } catch (IOException | X509Exception failure) {
      return failure.getCause() instanceof CertificateException;
    }
  }

  /**
   * Resolves a host, keeping its name as written. ZooKeeper would otherwise check a certificate
   * against the reverse lookup.
   */
  private static InetAddress[] addresses(String host) throws UnknownHostException {
    InetAddress[] found = InetAddress.getAllByName(host);
    for (int index = 0; index < found.length; index++) {
      found[index] = InetAddress.getByAddress(host, found[index].getAddress());
    }
    return found;
  }

  private static ZKClientConfig clientConfiguration(ZooKeeperAddress address, Trust trust) {
    ZKClientConfig configuration = new ZKClientConfig();
    Path authority = address.authority();
    if (authority != null) {
      configuration.setProperty(ZKClientConfig.SECURE_CLIENT, "true");
      configuration.setProperty(
          ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET, ClientCnxnSocketNetty.class.getName());
      configuration.setProperty("zookeeper.ssl.trustStore.location", authority.toString());
      configuration.setProperty(
          "zookeeper.ssl.hostnameVerification", Boolean.toString(trust.checksHosts()));
      configuration.setProperty("zookeeper.ssl.trustStore.type", "PEM");
    }
    return configuration;
  }

  private static final class CreatorOnly implements ACLProvider {
    @Override
    public List<ACL> getDefaultAcl() {
      return ZooDefs.Ids.CREATOR_ALL_ACL;
    }

    @Override
    public List<ACL> getAclForPath(String path) {
      return getDefaultAcl();
    }
  }
}
