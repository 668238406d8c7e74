package dev.weft.planner.clickhouse;

import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.function.EngineFunctions;
import dev.weft.planner.logical.Planning;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.UserServer;
import dev.weft.planner.logical.Variable;
import dev.weft.planner.logical.Variables;
import dev.weft.planner.print.ClickHouseTypes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the binders of one query tree share. */
final class Context {
  final Planning planning;
  final Variables variables;
  final Analyzer analyzer;
  final EngineFunctions functions;
  final StandIns standIns;
  final QueryTree root;
  final StoredTimes times;
  final ComparedLiterals literals;

  /**
   * The variables that an outer join or a grouping set may make NULL, where ClickHouse has a
   * default unless the type is Nullable.
   */
  final Set<Variable> padded = new HashSet<>();

  /** How many correlated scalar subqueries are being bound. */
  int correlation;

  private final Map<Integer, Map<String, Scalar>> sources = new HashMap<>();
  private final Map<Integer, Map<String, Type>> referenced = new HashMap<>();
  private final Set<Integer> lambdas = new HashSet<>();
  private final Map<List<Object>, Integer> shapes = new HashMap<>();
  private final IdentityHashMap<QueryTree, Integer> signatures = new IdentityHashMap<>();

  Context(
      Planning planning,
      Analyzer analyzer,
      EngineFunctions functions,
      StandIns standIns,
      QueryTree root,
      ComparedLiterals literals) {
    this.literals = literals;
    this.times = new StoredTimes(planning.session().settings());
    this.planning = planning;
    this.variables = planning.variables();
    this.analyzer = analyzer;
    this.functions = functions;
    this.standIns = standIns;
    this.root = root;
    root.all()
        .forEach(
            node -> {
              if (node.is("COLUMN")) {
                referenced
                    .computeIfAbsent(node.source(), _ -> new LinkedHashMap<>())
                    .putIfAbsent(node.columnName(), node.type());
              }
              if (node.is("LAMBDA")) {
                lambdas.add(node.id);
              }
            });
  }

  static boolean keepsZones(Planning planning) {
    return !planning.session().settings().changed().containsKey("session_timezone");
  }

  /**
   * The columns and subcolumns of a source that the query names, with their types at the first
   * mention.
   */
  Map<String, Type> referenced(QueryTree source) {
    return referenced.getOrDefault(source.id, Map.of());
  }

  /**
   * A CTE's columns are defined anew for each use of it. Of two with one name, the first counts.
   */
  void define(QueryTree source, List<String> names, List<? extends Scalar> columns) {
    Map<String, Scalar> named = new HashMap<>();
    IntStream.range(0, names.size())
        .forEach(index -> named.putIfAbsent(names.get(index), columns.get(index)));
    sources.put(source.id, named);
  }

  /** Makes all the columns of a side of a join NULL. */
  void blank(QueryTree side) {
    side.all()
        .flatMap(node -> Stream.ofNullable(sources.get(node.id)))
        .forEach(columns -> columns.replaceAll((_, column) -> Scalars.none(column.type())));
  }

  /** Null if the source has no such column. */
  @Nullable Scalar column(int source, String name) {
    return sources.getOrDefault(source, Map.of()).get(name);
  }

  /** A column in the type that ClickHouse gives it at this place. */
  Typed conform(Scalar column, Type type) {
    boolean missing =
        Scalars.isNull(column)
            || (column instanceof Variable variable && padded.contains(variable));
    if (missing
        && type instanceof Type.Opaque(String declaration)
        && declaration.startsWith("Nullable(")
        && !type.equals(column.type())) {
      return Typed.of(
          "if",
          "if($1, NULL, $2)",
          type,
          List.of(
              new Typed(Scalars.test(Kernel.IS_NULL, column), Types.BOOL),
              new Typed(column, column.type())));
    }
    // An opaque value's NULL becomes its default as it enters ClickHouse.
    boolean defaults = missing && !type.allowsNull() && !(column.type() instanceof Type.Opaque);
    Scalar present =
        defaults
            ? Scalars.call(
                Kernel.COALESCE,
                column.type(),
                column,
                new Scalar.Constant(ClickHouseForm.defaultValue(column.type()), column.type()))
            : column;
    return new Typed(present, ClickHouseTypes.of(column.type(), type.allowsNull())).castTo(type);
  }

  /**
   * A number that two expressions share if they compute the same, though an outer join or a
   * grouping set may have made one Nullable.
   */
  int signature(QueryTree node) {
    Integer known = signatures.get(node);
    if (known == null) {
      List<Object> shape = new ArrayList<>(List.of(node.kind));
      shape.add(
          switch (node.kind) {
            case "COLUMN" ->
                List.of(lambdas.contains(node.source()) ? -1 : node.source(), node.columnName());
            case "CONSTANT" -> List.of(node.constant(), node.type().bare());
            case "FUNCTION" -> node.function();
            case "QUERY", "UNION" -> node.id;
            case "LAMBDA" -> "";
            default -> node.attributes();
          });
      if (!node.isQuery() && !node.is("COLUMN") && (!node.is("CONSTANT") || readsTable(node))) {
        shape.add(List.copyOf(node.sectionNames()));
        node.children().forEach(child -> shape.add(signature(child)));
      }
      known = shapes.computeIfAbsent(shape, _ -> shapes.size());
      signatures.put(node, known);
    }
    return known;
  }

  /**
   * Whether a stand-in or an empty dictionary is below the node, so that what analysis has computed
   * there is not the query's.
   */
  boolean readsTable(QueryTree node) {
    return node.all()
        .anyMatch(
            below ->
                (below.is("TABLE_FUNCTION") && standIns.source(below).isPresent())
                    || (!planning.hasServer()
                        && below.is("FUNCTION")
                        && UserServer.readsDictionary(below.function())));
  }
}
