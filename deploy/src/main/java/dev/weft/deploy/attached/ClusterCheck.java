package dev.weft.deploy.attached;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Value;
import dev.weft.catalog.Server;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.attached.Capabilities;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.ckbridge.attached.Topology;
import dev.weft.ckbridge.server.ServerEngine;
import dev.weft.master.attached.Attachment;
import dev.weft.plan.trust.Login;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The short check that {@code weft attach} prints: what the servers are, what Weft's account lacks
 * there, and what will not be pushed down.
 */
public record ClusterCheck(Attachment attachment, List<Server> servers) {
  /** Without these Weft cannot tell what a server holds, or how fresh it is. */
  private static final List<String> SYSTEM_TABLES =
      List.of("clusters", "macros", "parts", "replicas");

  /** Each privilege on all tables, and what fails without it. */
  private static final Map<String, String> WISHED =
      ImmutableMap.of(
          "SHOW",
          "Weft adopts only the tables that its account is shown",
          "KILL QUERY",
          "a cancelled query's scans run on");

  /**
   * @param required the grants without which Weft cannot attach
   */
  private record Finding(
      Server server,
      String summary,
      String zone,
      List<String> required,
      List<String> wished,
      List<String> limits) {}

  /** Prints the check, and throws if a grant that Weft needs is missing. */
  public void run(Consumer<String> printer) {
    List<Finding> findings = Servers.atOnce(servers, this::examine);
    long shards = servers.stream().map(Server::shard).distinct().count();
    printer.accept(
        "The cluster %s has %d %s on %d %s"
            .formatted(
                attachment.cluster(),
                shards,
                shards == 1 ? "shard" : "shards",
                servers.size(),
                servers.size() == 1 ? "server" : "servers"));
    findings.forEach(
        finding ->
            printer.accept(
                "  shard %d, %s: %s"
                    .formatted(
                        finding.server().shard() + 1, finding.server().name(), finding.summary())));
    if (findings.stream().map(Finding::zone).filter(zone -> !zone.isEmpty()).distinct().count()
        > 1) {
      printer.accept(
          "The servers' time zones differ, so tables with times that have no zone stay with ClickHouse's own engine");
    }
    gathered(findings, Finding::limits)
        .forEach((limit, where) -> printer.accept("Not pushed down%s: %s".formatted(where, limit)));
    gathered(
            findings,
            finding ->
                Stream.concat(finding.required().stream(), finding.wished().stream()).toList())
        .forEach((grant, where) -> printer.accept("Missing%s: %s".formatted(where, grant)));
    if (findings.stream().anyMatch(finding -> !finding.required().isEmpty())) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          "Weft's account lacks grants that it needs; run the GRANT statements above");
    }
  }

  /** Each line once, with the servers that it is about unless that is all of them. */
  private static Map<String, String> gathered(
      List<Finding> findings, Function<Finding, List<String>> lines) {
    ListMultimap<String, String> names = LinkedListMultimap.create();
    findings.forEach(
        finding -> lines.apply(finding).forEach(line -> names.put(line, finding.server().name())));
    return Maps.transformValues(
        names.asMap(),
        some -> some.size() == findings.size() ? "" : " on " + String.join(", ", some));
  }

  private Finding examine(Server server) {
    Login account = attachment.access().account();
    try (ServerEngine engine = new ServerEngine(URI.create(server.url()), attachment.access())) {
      Capabilities has = Capabilities.of(engine, account);
      Function<String, List<List<Value>>> ask = sql -> engine.rows(EngineCall.as(account), sql);
      String grantee = " TO " + SqlText.identifier(account.user());
      List<String> required = new ArrayList<>();
      SYSTEM_TABLES.stream()
          .filter(table -> isDenied(ask, table))
          .forEach(table -> required.add("GRANT SELECT ON system." + table + grantee));
      if (has.hasRowPolicies() && isDenied(ask, "row_policies")) {
        required.add("GRANT SELECT ON system.row_policies, SHOW ROW POLICIES ON *.*" + grantee);
      }
      List<String> wished =
          !has.hasCheckGrant()
              ? List.of()
              : WISHED.entrySet().stream()
                  .filter(
                      wish ->
                          Value.whole(
                                  ask.apply("CHECK GRANT " + wish.getKey() + " ON *.*")
                                      .getFirst()
                                      .getFirst())
                              == 0)
                  .map(
                      wish ->
                          "GRANT %s ON *.*%s -- without it, %s"
                              .formatted(wish.getKey(), grantee, wish.getValue()))
                  .toList();
      return new Finding(
          server,
          "ClickHouse %s, %s%s"
              .formatted(has.release(), has.zone(), required.isEmpty() ? ", " + replicas(ask) : ""),
          has.zone(),
          required,
          wished,
          required.isEmpty() ? limits(has, ask) : List.of());
    } catch (WeftException failure) {
      if (failure.code() != ErrorCode.NETWORK_ERROR) {
        throw new WeftException(
            failure.code(),
            "Cannot attach to " + server.name() + ": " + failure.getMessage(),
            failure);
      }
      return new Finding(
          server,
          server.url().endsWith(":0")
              ? "its HTTP port was not found; if it is up, add its URL to the command"
              : "no answer at " + server.url() + ". " + failure.getMessage(),
          "",
          List.of(),
          List.of(),
          List.of());
    }
  }

  private static boolean isDenied(Function<String, List<List<Value>>> ask, String table) {
    try {
      return !ask.apply("SELECT * FROM system." + table + " WHERE 0").isEmpty();
    } catch (WeftException failure) {
      if (failure.code() != ErrorCode.ACCESS_DENIED) {
        throw failure;
      }
      return true;
    }
  }

  private static String replicas(Function<String, List<List<Value>>> ask) {
    List<Long> counts =
        ask
            .apply("SELECT count(), max(absolute_delay), countIf(is_readonly) FROM system.replicas")
            .getFirst()
            .stream()
            .map(Value::whole)
            .toList();
    return counts.getFirst() == 0
        ? "no replicated table"
        : "%d replicated %s, at most %d s behind%s"
            .formatted(
                counts.getFirst(),
                counts.getFirst() == 1 ? "table" : "tables",
                counts.get(1),
                counts.get(2) == 0 ? "" : ", " + counts.get(2) + " read-only");
  }

  private List<String> limits(Capabilities has, Function<String, List<List<Value>>> ask) {
    List<String> limits = new ArrayList<>();
    if (!has.takesWholeStatements()) {
      limits.add(
          "anything but columns and simple comparisons, since the release is older than 23.8; Weft's nodes compute the rest");
    } else if (!has.reinterpretsArrays()) {
      limits.add(
          "runtime filters of many keys, and expressions with a function or a setting that this release lacks");
    }
    if (ask.apply(Topology.CIRCULAR).stream()
        .anyMatch(row -> row.getFirst().toString().equals(attachment.cluster()))) {
      limits.add(
          "anything to single shards, since a server is in two of them; Distributed tables are read through ClickHouse on one node");
    }
    return limits;
  }
}
