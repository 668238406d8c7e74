package dev.weft.storage.simulation;

import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Value;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.InsertStream;
import dev.weft.plan.message.ReadCounts;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An engine whose every statement is a step of a {@link Simulation}. It passes them to ClickHouse,
 * or to a model of its tables that is fast enough for thousands of schedules. Tables have one
 * string column, {@code c}.
 */
public final class SimulatedEngine implements Engine {
  public static final String DEFINITION = "(c String) ENGINE = MergeTree ORDER BY c";

  private final Simulation simulation;
  private final Function<String, List<String>> backend;

  private SimulatedEngine(Simulation simulation, Function<String, List<String>> backend) {
    this.simulation = simulation;
    this.backend = backend;
  }

  public static SimulatedEngine modelled(Simulation simulation) {
    return new SimulatedEngine(simulation, new Model()::run);
  }

  public static SimulatedEngine over(Engine clickHouse, Simulation simulation) {
    Function<String, List<String>> run =
        sql -> {
          if (sql.startsWith("SELECT") || sql.startsWith("EXISTS")) {
            return clickHouse.rows(EngineCall.internal(), sql).stream()
                .map(row -> row.getFirst().toString())
                .sorted()
                .toList();
          }
          clickHouse.execute(EngineCall.internal(), sql);
          return List.of();
        };
    return new SimulatedEngine(
        simulation,
        sql -> {
          try {
            return CompletableFuture.supplyAsync(() -> run.apply(sql), Pools.BLOCKING).join();
          } catch (CompletionException failure) {
            throw WeftException.from(failure);
          }
        });
  }

  /** Runs a statement, and gives the first column of its result, sorted. */
  public List<String> run(String sql) {
    simulation.pause(sql);
    return backend.apply(sql);
  }

  /** Runs a statement within the caller's step, so that setting up adds no schedules. */
  public List<String> runAtOnce(String sql) {
    return backend.apply(sql);
  }

  public List<String> tables(String database) {
    return runAtOnce("SELECT name FROM system.tables WHERE database = '" + database + "'");
  }

  @Override
  public void execute(EngineCall call, String sql) {
    run(sql);
  }

  @Override
  public List<List<Value>> rows(EngineCall call, String sql) {
    return run(sql).stream().map(text -> List.of(Value.of(text))).toList();
  }

  @Override
  public BlockStream stream(EngineCall call, String sql) {
    throw new UnsupportedOperationException(sql);
  }

  @Override
  public ReadCounts format(EngineCall call, String sql, String format, OutputStream output) {
    throw new UnsupportedOperationException(sql);
  }

  @Override
  public InsertStream insert(EngineCall call, String head, String format) {
    throw new UnsupportedOperationException(head);
  }

  @Override
  public void cancel(String queryId) {}

  @Override
  public void close() {}

  private static final class Model {
    private static final Pattern TABLE = Pattern.compile("weft_\\w+\\.\\w+");
    private static final Pattern STRING = Pattern.compile("'(.*?)'");

    private final Map<String, List<String>> tables = new TreeMap<>();

    List<String> run(String sql) {
      List<String> names = TABLE.matcher(sql).results().map(MatchResult::group).toList();
      List<String> strings =
          STRING.matcher(sql).results().map(found -> found.group(1).replace("\\\\", "\\")).toList();
      if (sql.contains("system.tables")) {
        return matching(strings.getFirst(), strings.size() > 1 ? strings.get(1) : "").toList();
      } else if (sql.contains("merge(")) {
        // Like ClickHouse, it does not notice that a table is missing.
        return matching(strings.getFirst(), strings.get(1))
            .flatMap(name -> rows(strings.getFirst() + "." + name).stream())
            .sorted()
            .toList();
      } else if (sql.startsWith("SELECT c ")) {
        return rows(names.getFirst()).stream().sorted().toList();
      } else if (sql.startsWith("CREATE TABLE")) {
        names.stream().skip(1).forEach(this::rows);
        create(names.getFirst(), new ArrayList<>());
      } else if (sql.startsWith("RENAME TABLE")) {
        create(names.get(1), rows(names.getFirst()));
        tables.remove(names.getFirst());
      } else if (sql.startsWith("DROP TABLE IF EXISTS")) {
        tables.remove(names.getFirst());
      } else if (sql.startsWith("INSERT")) {
        rows(names.getFirst()).add(strings.getFirst());
      } else if (sql.contains("ATTACH PARTITION ALL FROM")) {
        rows(names.getFirst()).addAll(rows(names.get(1)));
      } else if (Stream.of("CREATE DATABASE", "STOP MERGES", "DESCRIBE", "MODIFY COMMENT")
          .noneMatch(sql::contains)) {
        throw new UnsupportedOperationException(sql);
      }
      return List.of();
    }

    private Stream<String> matching(String database, String pattern) {
      return tables.keySet().stream()
          .filter(name -> name.startsWith(database + "."))
          .map(name -> name.substring(database.length() + 1))
          .filter(Pattern.compile(pattern).asPredicate());
    }

    private void create(String name, List<String> rows) {
      if (tables.putIfAbsent(name, rows) != null) {
        throw new WeftException(ErrorCode.TABLE_ALREADY_EXISTS, name + " exists");
      }
    }

    private List<String> rows(String name) {
      if (!tables.containsKey(name)) {
        throw new WeftException(ErrorCode.UNKNOWN_TABLE, name + " does not exist");
      }
      return tables.get(name);
    }
  }
}
