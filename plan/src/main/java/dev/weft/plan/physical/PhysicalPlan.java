package dev.weft.plan.physical;

import dev.weft.block.Field;
import dev.weft.block.type.Value;
import dev.weft.sql.mysql.MySqlType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A query, ready to run on any cluster that has applied the catalog version.
 *
 * @param stages a tree. A stage's id is its index; stage 0 is the last to finish. If its rows are
 *     for a client, it runs on the initiator's node
 * @param fields the result's columns
 * @param work the rows that it is expected to scan, and that its joins are expected to give
 * @param soleNode whether it is right only while the cluster has one node
 * @param captions by stage, and then by operator. A plan that no planner made has none
 * @param declared MySQL's types of those of the result's columns that have one, by their positions
 */
public record PhysicalPlan(
    long catalogVersion,
    List<Stage> stages,
    List<Field> fields,
    List<PlanParameter> parameters,
    long work,
    boolean soleNode,
    List<Caption> captions,
    Map<Integer, MySqlType> declared) {
  /** A plan that may use every thread. */
  public PhysicalPlan(
      long catalogVersion, List<Stage> stages, List<Field> fields, List<PlanParameter> parameters) {
    this(catalogVersion, stages, fields, parameters, Long.MAX_VALUE, false, List.of(), Map.of());
  }

  /** A plan whose answer is already known, as SHOW's and EXPLAIN's are. */
  public static PhysicalPlan ofRows(
      long catalogVersion, List<Field> fields, List<List<Value>> rows) {
    PlanNode values = new PlanNode.Values(rows, Field.types(fields));
    Stage only = new Stage(0, values, new Stage.Placement.Single(), new Stage.Output.Gather());
    return new PhysicalPlan(
        catalogVersion, List.of(only), fields, List.of(), rows.size(), false, List.of(), Map.of());
  }

  public PhysicalPlan with(List<Caption> others, Map<Integer, MySqlType> types) {
    return new PhysicalPlan(
        catalogVersion, stages, fields, parameters, work, soleNode, others, types);
  }

  /** Its scans, in the order of their stages. */
  public Map<ScanId, PlanNode.Scan> scans() {
    Map<ScanId, PlanNode.Scan> scans = new LinkedHashMap<>();
    for (Stage stage : stages) {
      List<PlanNode> operators = stage.operators().toList();
      for (int index = 0; index < operators.size(); index++) {
        if (operators.get(index) instanceof PlanNode.Scan scan) {
          scans.put(new ScanId(stage.id(), index), scan);
        }
      }
    }
    return scans;
  }
}
