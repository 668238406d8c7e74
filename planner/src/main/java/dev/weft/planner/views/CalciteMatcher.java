package dev.weft.planner.views;

import static java.util.Objects.requireNonNull;

import com.google.common.math.DoubleMath;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptMaterialization;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.prepare.RelOptTableImpl;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rel.rules.materialize.MaterializedViewRules;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeFactoryImpl;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has Calcite rewrite one join over one view, by the algorithm of Goldstein and Larson. It maps the
 * tables, compares the classes of equal columns, proves that the query's conditions imply the
 * view's, and finds what is left of them, and each wanted value, in the view's columns.
 */
final class CalciteMatcher {
  private static final Logger LOG = LoggerFactory.getLogger(CalciteMatcher.class);

  /** Calcite tries every way to pair the scans of a table that is read more than once. */
  private static final int MOST_PAIRINGS = 120;

  private static final HepProgram PROGRAM =
      HepProgram.builder()
          .addMatchLimit(1)
          .addRuleInstance(MaterializedViewRules.PROJECT_FILTER)
          .build();

  /** Scalars over the view's columns. */
  record Match(List<Scalar> conditions, List<Scalar> values) {}

  private final HepPlanner planner = new HepPlanner(PROGRAM);
  private final RelOptCluster cluster =
      RelOptCluster.create(
          planner, new RexBuilder(new SqlTypeFactoryImpl(RelDataTypeSystem.DEFAULT)));
  private final RexTranslator translator;

  /** For each table's id, the types of the columns that either side reads, by their names. */
  private final Map<Long, Map<String, Type>> columns = new HashMap<>();

  private final Map<Long, RelOptTable> tables = new HashMap<>();

  private CalciteMatcher(JoinBlock query, List<Scalar> wanted, ViewShape view) {

    translator =
        new RexTranslator(
            cluster.getRexBuilder(),
            Stream.of(query.conditions(), wanted, view.block().conditions(), held(view))
                .flatMap(List::stream));
    for (Relation.Scan scan : Relations.concatenate(query.scans(), view.block().scans())) {
      Map<String, Type> read =
          columns.computeIfAbsent(
              scan.table().id(), _ -> new LinkedHashMap<>(Map.of("", Types.BOOL)));
      scan.columns().forEach((variable, column) -> read.put(column.name(), variable.type()));
    }
    columns.forEach((id, read) -> tables.put(id, table("t" + id, read.values())));
  }

  /**
   * @param wanted over the query's tables
   * @param stored stands for each of the view's columns
   */
  static Optional<Match> match(
      JoinBlock query, List<Scalar> wanted, ViewShape view, List<Variable> stored) {
    if (!query.tableIds().equals(view.block().tableIds())
        || query.tableIds().entrySet().stream()
                .mapToDouble(scans -> DoubleMath.factorial(scans.getCount()))
                .reduce(1, (product, factor) -> product * factor)
            > MOST_PAIRINGS) {
      return Optional.empty();
    }
    try {
      return new CalciteMatcher(query, wanted, view).rewrite(query, wanted, view, stored);
    } catch (AssertionError _) {
      // Calcite rejects its own rewrite if what is left of the conditions contradicts itself.
      return Optional.empty();
    } catch (RuntimeException failure) {
      // The query has its answer without the view.
      LOG.warn("Cannot match a query to the view {}", view.view().name(), failure);
      return Optional.empty();
    }
  }

  private Optional<Match> rewrite(
      JoinBlock query, List<Scalar> wanted, ViewShape view, List<Variable> stored) {
    RelOptTable rows = table("view", held(view).stream().map(Scalar::type).toList());
    planner.addMaterialization(
        new RelOptMaterialization(
            LogicalTableScan.create(cluster, rows, List.of()),
            join(view.block(), held(view)),
            null,
            rows.getQualifiedName()));
    planner.setRoot(join(query, wanted));
    return read(planner.findBestExp(), new Match(List.of(), List.copyOf(stored)), rows);
  }

  private static List<Scalar> held(ViewShape view) {
    return view.columns().stream().map(ViewShape.Column::holds).toList();
  }

  private RelOptTable table(String name, Collection<Type> types) {
    RelDataType row =
        cluster
            .getTypeFactory()
            .createStructType(
                types.stream().map(translator::type).toList(),
                IntStream.range(0, types.size()).mapToObj(index -> "c" + index).toList());
    return RelOptTableImpl.create(
        null,
        row,
        List.of(name),
        new AbstractTable() {
          @Override
          public RelDataType getRowType(RelDataTypeFactory factory) {
            return row;
          }
        },
        _ -> null);
  }

  private RelNode join(JoinBlock block, List<Scalar> outputs) {
    RexBuilder builder = cluster.getRexBuilder();
    Map<Variable, Integer> fields = new HashMap<>();
    RelNode product = null;
    for (Relation.Scan scan : block.scans()) {
      int first = product == null ? 0 : product.getRowType().getFieldCount();
      List<String> names = List.copyOf(requireNonNull(columns.get(scan.table().id())).keySet());
      scan.columns()
          .forEach(
              (variable, column) -> fields.put(variable, first + names.indexOf(column.name())));
      RelNode next =
          LogicalTableScan.create(
              cluster, requireNonNull(tables.get(scan.table().id())), List.of());
      product =
          product == null
              ? next
              : LogicalJoin.create(
                  product, next, List.of(), builder.makeLiteral(true), Set.of(), JoinRelType.INNER);
    }
    Function<List<Scalar>, List<RexNode>> translated =
        scalars -> scalars.stream().map(scalar -> translator.toRex(scalar, block, fields)).toList();
    RelNode filtered =
        LogicalFilter.create(
            requireNonNull(product),
            RexUtil.composeConjunction(builder, translated.apply(block.conditions())));
    return LogicalProject.create(
        filtered,
        List.of(),
        translated.apply(outputs),
        IntStream.range(0, outputs.size()).mapToObj(index -> "c" + index).toList(),
        Set.of());
  }

  /** Empty unless the tree only filters and projects the view's rows. */
  private Optional<Match> read(RelNode node, Match scan, RelOptTable rows) {
    return switch (node) {
      case TableScan table when rows.equals(table.getTable()) -> Optional.of(scan);
      case Filter filter ->
          read(filter.getInput(), scan, rows)
              .map(
                  input ->
                      new Match(
                          Relations.concatenate(
                              input.conditions(),
                              Scalars.conjuncts(
                                  translator.toScalar(filter.getCondition(), input.values()))),
                          input.values()));
      case Project project ->
          read(project.getInput(), scan, rows)
              .map(
                  input ->
                      new Match(
                          input.conditions(),
                          project.getProjects().stream()
                              .map(value -> translator.toScalar(value, input.values()))
                              .toList()));
      default -> Optional.empty();
    };
  }
}
