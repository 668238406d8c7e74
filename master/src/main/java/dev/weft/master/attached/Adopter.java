package dev.weft.master.attached;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Field;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.AttachedCluster;
import dev.weft.catalog.AttachedStorage;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Server;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.View;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Expression;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the catalog's tables and views of what the servers have. */
final class Adopter {
  /** In a table's comment, it says that every server has all the rows. */
  static final String BROADCAST_MARK = "weft:broadcast";

  /** In a Distributed table's comment, it says that Weft made the local table too. */
  static final String PAIR_MARK = "weft:sharded";

  /** In a type's text: a time that has no zone, or a type that may hold one. */
  private static final Pattern IN_SERVER_ZONE =
      Pattern.compile("\\b(DateTime\\b(?!\\()|DateTime64\\(\\d\\)|JSON\\b|Dynamic\\b)");

  private final AttachedCluster cluster;
  private final Map<Server, ServerInventory> surveys;
  private final ExpressionChecker confinement;
  private final List<Long> weights;
  private final Map<ObjectName, ServerInventory.Found> found = new HashMap<>();
  private final Map<ObjectName, DistributedEngine> distributed = new HashMap<>();
  private final Map<ObjectName, ObjectName> partOf = new HashMap<>();

  /**
   * The surveys are those of the servers that answer and have missed no DDL, in the cluster's
   * order.
   */
  Adopter(
      AttachedCluster cluster,
      Map<Server, ServerInventory> surveys,
      ExpressionChecker confinement) {
    this.cluster = cluster;
    this.surveys = surveys;
    this.confinement = confinement;
    weights =
        IntStream.range(0, cluster.shards())
            .mapToObj(shard -> cluster.replicas(shard).getFirst().weight())
            .toList();
    // Only ClickHouse knows which of a server's tables belongs to which of its shards.
    boolean circular = new ClusterInventory(surveys).isCircular(cluster.name());
    for (ServerInventory survey : surveys.values()) {
      survey
          .tables()
          .forEach(
              (name, table) -> {
                if (found.putIfAbsent(name, table) == null) {
                  DistributedEngine.of(table, survey.macros())
                      .filter(
                          engine ->
                              !circular
                                  && engine.cluster().equals(cluster.name())
                                  && !engine.local().database().isEmpty())
                      .ifPresent(
                          engine -> {
                            distributed.put(name, engine);
                            partOf.putIfAbsent(engine.local(), name);
                          });
                }
              });
    }
  }

  Set<String> databases() {
    return surveys.values().stream()
        .flatMap(survey -> survey.databases().keySet().stream())
        .collect(Collectors.toSet());
  }

  Set<ObjectName> names() {
    return found.keySet();
  }

  /**
   * A view that Weft plans itself, so that its joins work. One with a row policy is left to
   * ClickHouse, as a table.
   */
  Optional<View> view(ObjectName name) {
    ServerInventory.Found table = requireNonNull(found.get(name));
    return table.engine().equals("View")
            && !table.query().isEmpty()
            && disagreement(name).isEmpty()
            && !isGuarded(name, name)
            && !partOf.containsKey(name)
        ? Optional.of(
            new View(
                name.name(),
                table.fields(),
                table.query(),
                Dialect.CLICKHOUSE,
                name.database(),
                true))
        : Optional.empty();
  }

  Table table(ObjectName name, long id) {
    ServerInventory.Found shown = requireNonNull(found.get(name));
    DistributedEngine engine = distributed.get(name);
    String problem = disagreement(name);
    if (engine != null && problem.isEmpty()) {
      // As ClickHouse does, a scan passes over a replica that lacks the table.
      List<Server> lacking = lacking(engine.local());
      boolean everyShard =
          lacking.stream()
              .allMatch(
                  server ->
                      surveys.keySet().stream()
                          .anyMatch(
                              other ->
                                  other.shard() == server.shard() && !lacking.contains(other)));
      String ofLocal = everyShard ? otherColumns(engine.local()) : disagreement(engine.local());
      problem = ofLocal.isEmpty() ? "" : "reads " + engine.local() + ", which " + ofLocal;
    }
    ServerInventory.Found local = engine == null ? null : found.get(engine.local());
    Replication replication =
        new ClusterInventory(surveys).ofTable(engine == null ? name : engine.local());
    if (problem.isEmpty()) {
      problem =
          replication == Replication.IRREGULAR && engine != null
              ? AttachedStorage.IRREGULAR
              : otherZones(shown);
    }
    boolean spans = replication == Replication.ACROSS_SHARDS;
    boolean replicated = spans || replication == Replication.WITHIN_SHARDS;
    if (engine == null || local == null || !isSplit(name)) {
      boolean copied = shown.comment().contains(BROADCAST_MARK);
      if (problem.isEmpty() && copied && replication == Replication.IRREGULAR) {
        problem = AttachedStorage.IRREGULAR;
      } else if (problem.isEmpty()
          && partOf.containsKey(name)
          && !copied
          && !spans
          && cluster.shards() > 1) {
        problem = AttachedStorage.PART_OF + partOf.get(name) + "; query that table";
      }
      return table(
          id,
          name,
          shown,
          shown,
          copied ? new Distribution.Broadcast() : new Distribution.Local(),
          new AttachedStorage(
              name.database(),
              name.name(),
              null,
              "",
              Map.of(),
              problem,
              engine == null && replicated,
              engine == null && spans,
              local != null && shown.comment().contains(PAIR_MARK),
              !lacking(name).isEmpty()));
    }
    Distribution.Sharded claim =
        !spans && local.engine().endsWith("MergeTree") && isDeterministic(engine.key())
            ? engine.claim(shown.columns(), weights)
            : null;
    return table(
        id,
        name,
        shown,
        local,
        spans ? new Distribution.Local() : new Distribution.Random(cluster.shards()),
        new AttachedStorage(
            engine.local().database(),
            engine.local().name(),
            claim,
            claim == null
                ? ""
                : engine.misplaced(
                    weights,
                    surveys.values().stream()
                        .anyMatch(survey -> !survey.release().isAtLeast(21, 3))),
            Map.of(),
            problem,
            replicated,
            spans,
            shown.comment().contains(PAIR_MARK),
            !lacking(name).isEmpty()));
  }

  /** Users get the engine's name without its arguments, which may name what they cannot see. */
  private static Table table(
      long id,
      ObjectName name,
      ServerInventory.Found shown,
      ServerInventory.Found stored,
      Distribution layout,
      AttachedStorage adoption) {
    return new Table(
        id,
        name.database(),
        name.name(),
        shown.columns(),
        stored.engine().replaceFirst("^(Replicated|Shared)(?=.*MergeTree)", ""),
        definition(shown.columns(), stored.projections(), shown.engine()),
        sortingKey(stored.sortingKey()),
        layout,
        List.of(),
        adoption);
  }

  /** A key that the grammar does not know is kept whole, so that its table is still adopted. */
  private static List<String> sortingKey(String sql) {
    try {
      return Parser.sortingKey(sql).stream().map(SqlPrinter::sql).toList();
    } catch (WeftException _) {
      return List.of(sql);
    }
  }

  static String definition(List<TableColumn> columns, String engine) {
    return definition(columns, List.of(), engine);
  }

  private static String definition(
      List<TableColumn> columns, List<String> projections, String engine) {
    return Stream.concat(columns.stream().map(TableColumn::declaration), projections.stream())
        .collect(Collectors.joining(", ", "(", ") ENGINE = " + engine));
  }

  /**
   * Why the servers' time zones keep a table from being read; or empty. A scan is told Weft's zone,
   * but a column without one keeps its server's all the same.
   */
  private String otherZones(ServerInventory.Found table) {
    List<Server> others = servers(survey -> !survey.zone().equals(cluster.zone()));
    if (others.isEmpty()
        || (others.size() < surveys.size()
            && table.fields().stream()
                .noneMatch(field -> IN_SERVER_ZONE.matcher(field.type().sql()).find()))) {
      return "";
    }
    return "depends on the time zone, which is %s for Weft, but %s; give the servers one zone, and restart Weft if it is another"
        .formatted(
            cluster.zone(),
            others.stream()
                .map(server -> requireNonNull(surveys.get(server)).zone() + " on " + server.name())
                .collect(Collectors.joining(", ")));
  }

  /** Whether reading the stored table in place of the named one would pass by a row policy. */
  private boolean isGuarded(ObjectName name, ObjectName stored) {
    boolean sameDatabase = !name.equals(stored) && name.database().equals(stored.database());
    return surveys.values().stream()
        .map(ServerInventory::guarded)
        .anyMatch(
            guarded ->
                guarded.contains(name)
                    || (!sameDatabase && guarded.contains(new ObjectName(name.database(), ""))));
  }

  private boolean isDeterministic(@Nullable Expression key) {
    if (key == null) {
      return false;
    }
    try {
      confinement.check(key);
      confinement.checkDeterministic(key, "");
      return true;
    } catch (WeftException _) {
      return false;
    }
  }

  /** How the servers differ on a table; or empty. A Distributed one need be on only one of them. */
  private String disagreement(ObjectName name) {
    List<Server> lacking = lacking(name);
    return lacking.isEmpty() || (distributed.containsKey(name) && isSplit(name))
        ? otherColumns(name)
        : AttachedStorage.MISSING + listed(lacking);
  }

  /** Whether a Distributed table is read as its local ones, and so is never named to a server. */
  private boolean isSplit(ObjectName name) {
    ObjectName stored = requireNonNull(distributed.get(name)).local();
    ServerInventory.Found local = found.get(stored);
    return local != null
        && local.fields().containsAll(requireNonNull(found.get(name)).fields())
        && !isGuarded(name, stored);
  }

  private List<Server> lacking(ObjectName name) {
    return servers(survey -> !survey.tables().containsKey(name));
  }

  private String otherColumns(ObjectName name) {
    Set<Field> fields = Set.copyOf(requireNonNull(found.get(name)).fields());
    List<Server> others =
        servers(
            survey ->
                survey.tables().containsKey(name)
                    && !Set.copyOf(requireNonNull(survey.tables().get(name)).fields())
                        .equals(fields));
    return others.isEmpty()
        ? ""
        : "has other columns on "
            + listed(others)
            + " than on "
            + servers(survey -> survey.tables().containsKey(name)).getFirst().name();
  }

  private List<Server> servers(Predicate<ServerInventory> test) {
    return surveys.entrySet().stream()
        .filter(entry -> test.test(entry.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }

  static String listed(List<Server> servers) {
    return servers.stream().map(Server::name).collect(Collectors.joining(", "));
  }
}
