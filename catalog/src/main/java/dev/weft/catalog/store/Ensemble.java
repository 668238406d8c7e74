package dev.weft.catalog.store;

import com.google.common.collect.Iterables;
import com.google.common.net.HostAndPort;
import dev.weft.plan.trust.Trust;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.Configuration;
import org.apache.zookeeper.server.auth.DigestLoginModule;
import org.jspecify.annotations.Nullable;

/**
 * The masters whose embedded ZooKeeper servers form one ensemble. It is available while a majority
 * of them is up.
 *
 * @param members in the same order on every master; none for a master that is alone
 */
public record Ensemble(List<Member> members) {
  public static final Ensemble NONE = new Ensemble(List.of());

  /** One master's host, and the ports for clients, for following a leader, and for electing one. */
  public record Member(String host, int port, int quorumPort, int electionPort) {}

  /**
   * A member's ZooKeeper id: its position in the list, counted from 1; or 0 if it is not a member.
   */
  public int idOf(String host, int port) {
    return 1
        + Iterables.indexOf(members, member -> member.host().equals(host) && member.port() == port);
  }

  /**
   * Adds one member's quorum settings to a configuration. Only holders of the secret are accepted
   * as peers.
   *
   * @param authority the certificate authority that verifies peers; null if they do not use TLS
   */
  void configure(Properties configuration, int id, Trust trust, @Nullable Path authority)
      throws IOException {
    Files.writeString(
        Files.createDirectories(Path.of(configuration.getProperty("dataDir"))).resolve("myid"),
        id + "\n");
    for (int index = 0; index < members.size(); index++) {
      Member member = members.get(index);
      configuration.setProperty(
          "server." + (index + 1),
          HostAndPort.fromParts(member.host(), member.quorumPort()) + ":" + member.electionPort());
    }
    // In ticks: the time to load the leader's state, and the silence after which a peer is lost.
    configuration.setProperty("initLimit", "20");
    configuration.setProperty("syncLimit", "4");
    configuration.setProperty("quorum.auth.enableSasl", "true");
    configuration.setProperty("quorum.auth.learnerRequireSasl", "true");
    configuration.setProperty("quorum.auth.serverRequireSasl", "true");
    // That mode forbids SASL's DIGEST-MD5, and the only other mechanism is Kerberos.
    System.setProperty("zookeeper.fips-mode", "false");
    Configuration.setConfiguration(logins(trust.derive("quorum").toString()));
    if (authority != null) {
      configuration.setProperty("sslQuorum", "true");
      configuration.setProperty(
          "ssl.quorum.keyStore.location", configuration.getProperty("ssl.keyStore.location"));
      configuration.setProperty("ssl.quorum.keyStore.type", "PEM");
      configuration.setProperty("ssl.quorum.trustStore.location", authority.toString());
      configuration.setProperty(
          "ssl.quorum.hostnameVerification", Boolean.toString(trust.checksHosts()));
      configuration.setProperty("ssl.quorum.trustStore.type", "PEM");
      // Peers authenticate with the cluster's secret, and not with a certificate.
      configuration.setProperty("ssl.quorum.clientAuth", "none");
    }
  }

  private static Configuration logins(String password) {
    Map<String, Map<String, String>> sections =
        Map.of(
            "QuorumServer",
            Map.of("user_weft", password),
            "QuorumLearner",
            Map.of("username", "weft", "password", password));
    return new Configuration() {
      @Override
      public AppConfigurationEntry @Nullable [] getAppConfigurationEntry(String name) {
        Map<String, String> options = sections.get(name);
        return options == null
            ? null
            : new AppConfigurationEntry[] {
              new AppConfigurationEntry(
                  DigestLoginModule.class.getName(),
                  AppConfigurationEntry.LoginModuleControlFlag.REQUIRED,
                  options)
            };
      }
    };
  }
}
