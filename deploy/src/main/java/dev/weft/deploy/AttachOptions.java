package dev.weft.deploy;

import dev.weft.block.error.WeftException;
import dev.weft.catalog.Server;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.ckbridge.attached.Topology;
import dev.weft.ckbridge.server.ServerAccess;
import dev.weft.ckbridge.server.ServerEngine;
import dev.weft.deploy.config.Account;
import dev.weft.master.attached.Attachment;
import dev.weft.plan.trust.Login;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options that name an existing cluster. */
final class AttachOptions {
  @Parameters(
      paramLabel = "URL",
      arity = "1..*",
      description =
          "The HTTP port of any server, such as http://127.0.0.1:8123. Add those of servers whose ports cannot be found.")
  private List<String> urls = new ArrayList<>();

  @Option(
      names = "--cluster",
      required = true,
      paramLabel = "NAME",
      description = "As in system.clusters.")
  private String cluster = "";

  @Option(
      names = "--user",
      paramLabel = "NAME",
      description = "Weft's own account on the servers. By default, default.")
  private String user = Login.DEFAULT.user();

  @Option(
      names = "--authority",
      paramLabel = "FILE",
      description =
          "The PEM file of the authority that signed the servers' certificates. By default the system's authorities.")
  private @Nullable Path authority;

  Attachment attachment() {
    return new Attachment(
        urls.stream().map(Account::url).toList(),
        cluster,
        new ServerAccess(Account.of(user), authority));
  }

  /** The same, as arguments of {@code weft attach}. */
  List<String> arguments() {
    List<String> arguments = new ArrayList<>(urls);
    arguments.addAll(List.of("--cluster", cluster, "--user", user));
    if (authority != null) {
      arguments.addAll(List.of("--authority", authority.toString()));
    }
    return arguments;
  }

  /** The cluster's servers, each with its URL. */
  List<Server> locate() {
    Attachment attachment = attachment();
    try (ServerEngine engine = new ServerEngine(attachment.url(), attachment.access())) {
      Topology topology = new Topology(engine, attachment.access(), attachment.url());
      List<Server> listed = topology.list(cluster);
      return Servers.atOnce(
          listed, server -> topology.locate(server, listed, attachment.urls(), Optional.empty()));
    } catch (WeftException failure) {
      throw new WeftException(
          failure.code(),
          "Cannot attach to " + attachment.url() + ": " + failure.getMessage(),
          failure);
    }
  }
}
