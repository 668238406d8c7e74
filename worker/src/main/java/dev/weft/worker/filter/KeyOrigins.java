package dev.weft.worker.filter;

import dev.weft.plan.expression.Expression;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.physical.PlanNode;
import java.util.ArrayList;
import java.util.List;

/**
 * Traces a join's probe key down to the scan columns that it comes from unchanged. A row that is
 * dropped there can alter only rows above whose key is its own, or NULL by padding, and the join
 * matches neither.
 */
final class KeyOrigins {
  record Origin(PlanNode.Scan scan, int column) {}

  private final QueryRequest.Run run;
  private final List<Origin> found = new ArrayList<>();

  private KeyOrigins(QueryRequest.Run run) {
    this.run = run;
  }

  /**
   * Leaves out the scans whose rows reach the join at no cost, since its own lookup is as fast as a
   * filter.
   */
  static List<Origin> of(QueryRequest.Run run, PlanNode probe, int column) {
    KeyOrigins origins = new KeyOrigins(run);
    origins.trace(probe, column, false);
    return origins.found;
  }

  private void trace(PlanNode node, int column, boolean costly) {
    switch (node) {
      case PlanNode.Scan scan -> {
        if (costly) {
          found.add(new Origin(scan, column));
        }
      }
      case PlanNode.Receive receive -> trace(run.stage(receive.stage()).root(), column, true);
      case PlanNode.Filter filter -> trace(filter.input(), column, costly);
      case PlanNode.Project project -> {
        if (project.expressions().get(column)
            instanceof Expression.ColumnReference(int source, _)) {
          trace(project.input(), source, costly);
        }
      }
      case PlanNode.EngineProject project -> {
        if (column < project.input().types().size()) {
          trace(project.input(), column, true);
        }
      }
      case PlanNode.Aggregate aggregate -> {
        if (column < aggregate.keys().size()) {
          trace(aggregate.input(), aggregate.keys().get(column), true);
        }
      }
      case PlanNode.HashJoin join -> traceJoin(join, join.outputs().get(column));
      case PlanNode.UnionAll union -> union.inputs().forEach(input -> trace(input, column, costly));
      // Any other operator computes the column, has other readers, or lets a row change others.
      default -> {}
    }
  }

  private void traceJoin(PlanNode.HashJoin join, int position) {
    int probeColumns = join.probe().types().size();
    if (position < probeColumns) {
      trace(join.probe(), position, true);
    } else if (position - probeColumns < join.build().types().size()) {
      trace(join.build(), position - probeColumns, true);
    }
  }
}
