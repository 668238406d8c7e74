package dev.weft.protocols.console;

import com.google.common.base.Enums;
import com.google.common.io.Resources;
import com.google.common.primitives.Longs;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.initiator.session.Connections;
import dev.weft.initiator.watch.Advice;
import dev.weft.initiator.watch.Adviser;
import dev.weft.initiator.watch.Metrics;
import dev.weft.initiator.watch.NodeOutage;
import dev.weft.initiator.watch.Overview;
import dev.weft.initiator.watch.ProcessGauges;
import dev.weft.plan.message.QueryProfile;
import dev.weft.plan.message.WatchRequest;
import dev.weft.plan.settings.SessionState;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Routes the HTTP paths that are not SQL. */
public final class Pages {
  /** The console loads nothing from elsewhere, and runs no script but its own file. */
  public static final String SECURITY_POLICY =
      "default-src 'self'; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'";

  private static final int MOST_LISTED = 100;
  private static final Map<String, String> FILES =
      Map.of(
          "index.html", "text/html; charset=UTF-8",
          "console.js", "text/javascript; charset=UTF-8",
          "console.css", "text/css; charset=UTF-8",
          "icon.svg", "image/svg+xml",
          "licences.txt", "text/plain; charset=UTF-8");

  private record Inspected(@Nullable QueryProfile query, List<Advice> advice) {}

  private record Cluster(
      String attached,
      String storage,
      List<Overview.Member> members,
      List<NodeOutage> outages,
      List<Overview.Bucket> buckets,
      List<QueryProfile> open) {}

  /**
   * @param catalogVersion which changes when a table may have
   */
  private record Visit(String user, String node, String database, long catalogVersion) {}

  private final String node;
  private final ZooKeeperCluster cluster;
  private final Connections connections;
  private final Overview overview;
  private final Metrics metrics;

  public Pages(
      String node,
      ZooKeeperCluster cluster,
      Connections connections,
      Overview overview,
      Metrics metrics) {
    this.node = node;
    this.cluster = cluster;
    this.connections = connections;
    this.overview = overview;
    this.metrics = metrics;
  }

  /**
   * Returns the page at a path, if there is one. It blocks.
   *
   * @param parameter gives the request's parameter of a name, or the empty text
   * @param logIn called for every page that reveals anything of the cluster
   */
  public Optional<Page> at(
      String path, UnaryOperator<String> parameter, Supplier<SessionState> logIn)
      throws IOException {
    return Optional.ofNullable(
        switch (path) {
          case "/ping", "/health" -> Page.text("Ok.\n");
          case "/metrics" -> {
            var _ = logIn.get();
            yield new Page(ProcessGauges.CONTENT_TYPE, metrics.scrape());
          }
          case "/console", "/console/" -> file("index.html");
          case "/console/api/session" -> Page.json(visit(logIn.get()));
          case "/console/api/queries" -> Page.json(queries(logIn.get(), parameter));
          case "/console/api/query" -> Page.json(inspect(logIn.get(), parameter.apply("query_id")));
          case "/console/api/cluster" -> Page.json(cluster(logIn.get()));
          default ->
              path.startsWith("/console/") ? file(path.substring("/console/".length())) : null;
        });
  }

  /** The reason why this node is not ready; empty if it is. */
  public Optional<String> unreadiness() {
    if (connections.isDraining()) {
      return Optional.of("The node is shutting down.");
    }
    if (!cluster.isConnected()) {
      return Optional.of("The node has lost ZooKeeper.");
    }
    return cluster.liveMasters().isEmpty()
        ? Optional.of("No master is running.")
        : Optional.empty();
  }

  private static @Nullable Page file(String name) throws IOException {
    String type = FILES.get(name);
    return type == null
        ? null
        : new Page(
            type, Resources.toByteArray(Resources.getResource(Pages.class, "files/" + name)));
  }

  private Visit visit(SessionState state) {
    return new Visit(state.user(), node, state.database(), cluster.catalog().version());
  }

  private Overview.Found queries(SessionState state, UnaryOperator<String> parameter) {
    String order = parameter.apply("order");
    Long key = Longs.tryParse(parameter.apply("key"));
    Long start = Longs.tryParse(parameter.apply("startMillis"));
    return overview.search(
        new WatchRequest.Search(
            state.user(),
            parameter.apply("search"),
            order.isEmpty()
                ? WatchRequest.Order.STARTED
                : Enums.getIfPresent(WatchRequest.Order.class, order)
                    .toJavaUtil()
                    .orElseThrow(
                        () ->
                            new WeftException(
                                ErrorCode.BAD_ARGUMENTS,
                                "The order takes one of " + List.of(WatchRequest.Order.values()))),
            parameter.apply("ascending").equals("true"),
            key == null || start == null
                ? null
                : new WatchRequest.Place(key, start, parameter.apply("id")),
            MOST_LISTED));
  }

  private Inspected inspect(SessionState state, String queryId) {
    return overview
        .query(state.user(), queryId)
        .map(
            query ->
                new Inspected(
                    query,
                    new Adviser(query, cluster.catalog(), () -> overview.buckets(state.login()))
                        .advice()))
        .orElse(new Inspected(null, List.of()));
  }

  private Cluster cluster(SessionState state) {
    Catalog catalog = cluster.catalog();
    List<Overview.Member> members = overview.members();
    return new Cluster(
        catalog.kind().name(),
        catalog.storage().label(),
        members,
        overview.outages(members, state.login()),
        overview.buckets(state.login()),
        overview.queries(new WatchRequest.Queries(state.user(), null, false)).items().stream()
            .filter(query -> !query.hasEnded())
            .toList());
  }
}
