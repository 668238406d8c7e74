package dev.weft.deploy;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.net.HostAndPort;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Server;
import dev.weft.deploy.attached.ClusterCheck;
import dev.weft.deploy.config.Account;
import dev.weft.deploy.config.MasterConfig;
import dev.weft.deploy.local.ClusterFolder;
import dev.weft.deploy.local.LocalPorts;
import dev.weft.deploy.local.Roles;
import dev.weft.deploy.local.Supervisor;
import dev.weft.master.attached.Attachment;
import dev.weft.plan.trust.Trust;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "attach",
    description =
        "Run a master and a node for each shard of an existing ClickHouse cluster, until Ctrl-C.",
    footer =
        "%nThe user's password is read from "
            + Account.PASSWORD_VARIABLE
            + ". No data moves, and nothing changes on the servers.")
final class AttachCommand implements Callable<Integer> {
  @Mixin private AttachOptions target = new AttachOptions();

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description =
          "Holds the catalog and the logs, or the printed files. By default weft-attached.")
  private Path folder = Path.of("weft-attached");

  @Option(
      names = "--port-offset",
      paramLabel = "K",
      description =
          "Node i listens on 8123 (HTTP), 9000 (TCP) and 9004 (MySQL), each plus K + 10 i. By default 10000, to leave ClickHouse its ports.")
  private int portOffset = 10_000;

  @Option(
      names = "--print-config",
      description =
          "Start nothing, but write the files for a master, and for one node beside each server.")
  private boolean printsConfiguration;

  @Option(names = "--check", description = "Only print the check of the servers.")
  private boolean checksOnly;

  @Option(
      names = "--masters",
      paramLabel = "N",
      description =
          "1, 3 or 5. Three tolerate the loss of one. By default as many as DIR has, or 1.")
  private @Nullable Integer masters;

  @Mixin private NodeSizes sizes = new NodeSizes();
  @Mixin private Restarts restarts = new Restarts();

  @Mixin private ParentWatch inputWatch = new ParentWatch();

  @Override
  public Integer call() throws IOException {
    inputWatch.start();
    Attachment attachment = target.attachment();
    List<Server> servers = target.locate();
    new ClusterCheck(attachment, servers).run(System.out::println);
    if (checksOnly) {
      return ExitCode.OK;
    }
    if (printsConfiguration) {
      if (masters != null) {
        throw new WeftException(
            ErrorCode.BAD_ARGUMENTS,
            "--print-config writes one master's file; for more, copy it and add the key masters");
      }
      writeFiles(attachment, servers);
      return ExitCode.OK;
    }
    List<Server> firsts =
        List.copyOf(
            servers.stream()
                .collect(
                    Collectors.toMap(
                        Server::shard, server -> server, (first, _) -> first, TreeMap::new))
                .values());
    LocalPorts ports = new LocalPorts(portOffset, firsts.size());
    try (ClusterFolder held = ClusterFolder.open(folder, null, masters)) {
      ports.requireFree();
      held.describe();
      firsts.forEach(
          server ->
              System.out.printf(
                  "node-%d, on HTTP port %d, stands for %s%n",
                  server.shard(), ports.http(server.shard()), server.name()));
      System.out.println(
          "Point your clients at a node. Queries go to ClickHouse as before, until SET use_mpp_engine = true");
      return new Supervisor(
              folder.toAbsolutePath(),
              ports,
              sizes.shares(held.masters(), firsts.size()),
              Roles.attached(attachment, firsts),
              restarts.areWanted())
          .run();
    }
  }

  /** Writes the files of {@code --print-config}. The master is put beside the first server. */
  private void writeFiles(Attachment attachment, List<Server> servers) throws IOException {
    Roles roles = Roles.attached(attachment, servers);
    String masterHost = servers.getFirst().host();
    write("master", masterHost, roles.master());
    Trust.read(folder.resolve(Trust.FILE), null);
    System.out.printf("Copy %s beside each of these files%n", folder.resolve(Trust.FILE));
    Multiset<String> onHost = HashMultiset.create();
    for (int node = 0; node < servers.size(); node++) {
      String host = servers.get(node).host();
      int place = onHost.add(host, 1);
      LocalPorts ports = new LocalPorts(portOffset, place + 1);
      write(
          "node-" + node,
          host,
          Roles.line(
                  "zookeeper",
                  HostAndPort.fromParts(masterHost, MasterConfig.ZOOKEEPER_PORT + portOffset)
                      .toString())
              + Roles.line("client_host", host)
              + "port: 0\nhttp_port: %d\ntcp_port: %d\nmysql_port: %d\n"
                  .formatted(ports.http(place), ports.tcp(place), ports.mysql(place))
              + roles.nodes().get(node));
    }
  }

  private void write(String name, String host, String lines) throws IOException {
    Path file = Files.createDirectories(folder).resolve(name + ".yaml");
    boolean master = name.equals("master");
    Files.writeString(
        file,
        Roles.line("name", name)
            + Roles.line("data_dir", name)
            + Roles.line("host", host)
            + (master
                ? "port: 0\nhttp_port: "
                    + (MasterConfig.HTTP_PORT + portOffset)
                    + "\nzookeeper_port: "
                    + (MasterConfig.ZOOKEEPER_PORT + portOffset)
                    + "\n"
                : "")
            + lines);
    System.out.printf("On %s run: weft %s --config %s%n", host, master ? "master" : "node", file);
  }
}
