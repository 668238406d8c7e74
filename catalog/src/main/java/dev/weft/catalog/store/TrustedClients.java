package dev.weft.catalog.store;

import dev.weft.plan.trust.Trust;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.zookeeper.ClientCnxnSocketNetty;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ConnectStringParser;
import org.apache.zookeeper.client.StaticHostProvider;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.data.ACL;
import org.jspecify.annotations.Nullable;

/**
 * Sets up clients of ZooKeeper that show the cluster's secret, and close what they store to others.
 */
final class TrustedClients {
  private TrustedClients() {}

  static CuratorFrameworkFactory.Builder builder(Trust trust) {
    return CuratorFrameworkFactory.builder()
        .authorization(SecretHolders.SCHEME, SecretHolders.credentials(trust))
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
                    clientConfiguration(trust.tls())));
  }

  /**
   * Named as they were written. ZooKeeper would check a certificate against their reverse lookup.
   */
  private static InetAddress[] addresses(String host) throws UnknownHostException {
    InetAddress[] found = InetAddress.getAllByName(host);
    for (int index = 0; index < found.length; index++) {
      found[index] = InetAddress.getByAddress(host, found[index].getAddress());
    }
    return found;
  }

  private static ZKClientConfig clientConfiguration(Trust.@Nullable Tls tls) {
    ZKClientConfig configuration = new ZKClientConfig();
    if (tls != null) {
      configuration.setProperty(ZKClientConfig.SECURE_CLIENT, "true");
      configuration.setProperty(
          ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET, ClientCnxnSocketNetty.class.getName());
      configuration.setProperty("zookeeper.ssl.trustStore.location", tls.authority().toString());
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
