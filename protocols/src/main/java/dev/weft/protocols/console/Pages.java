package dev.weft.protocols.console;

import static java.util.Objects.requireNonNull;

import com.google.common.io.Resources;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.store.ZooKeeperCluster;
import dev.weft.initiator.session.Connections;
import dev.weft.initiator.watch.Advice;
import dev.weft.initiator.watch.Metrics;
import dev.weft.initiator.watch.Overview;
import dev.weft.plan.message.QueryProfile;
import dev.weft.plan.message.WatchRequest;
import dev.weft.plan.settings.SessionState;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Routes the HTTP paths that are not SQL. */
public final class Pages {
  /** The console loads nothing from elsewhere, and runs no script but its own file. */
  public static final String SECURITY_POLICY =
      "default-src 'self'; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'";

  private static final int MOST_LISTED = 200;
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
      List<Overview.Bucket> buckets) {}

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
   * @param queryId the request's parameter of that name
   * @param logIn called for every page that reveals anything of the cluster
   */
  public Optional<Page> at(String path, String queryId, Supplier<SessionState> logIn)
      throws IOException {
    return Optional.ofNullable(
        switch (path) {
          case "/ping", "/health" -> Page.text("Ok.\n");
          case "/metrics" -> {
            var _ = logIn.get();
            yield new Page(metrics.contentType(), metrics.scrape());
          }
          case "/console", "/console/" -> file("index.html");
          case "/console/api/session" ->
              Page.json(Map.of("user", logIn.get().user(), "node", node));
          case "/console/api/queries" -> Page.json(queries(logIn.get()));
          case "/console/api/query" -> Page.json(inspect(logIn.get(), queryId));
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

  /** All that have not ended, and the newest of the others. */
  private Overview.Gathered<QueryProfile> queries(SessionState state) {
    Overview.Gathered<QueryProfile> all =
        overview.queries(new WatchRequest.Queries(state.user(), null, false));
    Map<Boolean, List<QueryProfile>> byEnd =
        all.items().stream()
            .collect(
                Collectors.partitioningBy(
                    query ->
                        query.state() == QueryProfile.State.QUEUED
                            || query.state() == QueryProfile.State.RUNNING));
    return new Overview.Gathered<>(
        Stream.concat(
                requireNonNull(byEnd.get(true)).stream(),
                requireNonNull(byEnd.get(false)).stream().limit(MOST_LISTED))
            .toList(),
        all.silent());
  }

  private Inspected inspect(SessionState state, String queryId) {
    return overview
        .query(state.user(), queryId)
        .map(query -> new Inspected(query, Advice.on(query)))
        .orElse(new Inspected(null, List.of()));
  }

  private Cluster cluster(SessionState state) {
    Catalog catalog = cluster.catalog();

    return new Cluster(
        catalog.kind().name(),
        catalog.storage().label(),
        overview.members(),
        overview.buckets(state.login()));
  }
}
