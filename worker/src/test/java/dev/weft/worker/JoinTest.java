package dev.weft.worker;

import static dev.weft.worker.TestWorkers.BOTH;
import static dev.weft.worker.TestWorkers.GATHER;
import static dev.weft.worker.TestWorkers.collect;
import static dev.weft.worker.TestWorkers.receive;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.physical.JoinKind;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.RuntimeFilter;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.physical.Stage;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Hash joins of every kind, with residuals and runtime filters. */
class JoinTest extends OperatorTestBase {
  @Test
  void joins() throws SQLException {
    for (int round = 0; round < 216; round++) {
      JoinKind kind = List.of(JoinKind.values()).get(round % JoinKind.values().length);
      List<PlanNode.JoinKey> keys = new ArrayList<>();
      StringBuilder on = new StringBuilder("true");
      for (int column : columns(new int[] {0, 1, 1, 1, 2, 3}[random.nextInt(6)])) {
        var key =
            new PlanNode.JoinKey(
                column <= 2 ? random.nextInt(3) : column, column, random.nextInt(3) == 0);
        keys.add(key);
        on.append(
            " AND l.%s %s r.%s"
                .formatted(
                    NAMES.get(key.probe()),
                    key.nullsMatch() ? "IS NOT DISTINCT FROM" : "=",
                    NAMES.get(column)));
      }
      Expression residual = null;
      if (random.nextBoolean()) {
        residual =
            new Expression.Call(
                Kernel.LESS, List.of(column(1, 0), column(1, WIDTH)), Types.BOOL.nullable());
        on.append(" AND l.k < r.k");
      }
      String left = "id < " + size(90);
      String right = "id >= 20 AND id < 20 + " + size(70);
      boolean filtered =
          !keys.isEmpty()
              && !keys.getFirst().nullsMatch()
              && EnumSet.of(
                      JoinKind.INNER,
                      JoinKind.SEMI,
                      JoinKind.RIGHT,
                      JoinKind.RIGHT_SEMI,
                      JoinKind.RIGHT_ANTI)
                  .contains(kind);
      Stage probe =
          new Stage(
              2,
              filtered
                  ? scan(
                      left + " AND ",
                      new SqlTemplate.KeyTest(
                          5, NAMES.get(keys.getFirst().probe()), keys.size() == 1))
                  : scan(left, ""),
              BOTH,
              new Stage.Output.Hash(keys.stream().map(PlanNode.JoinKey::probe).toList()));
      Stage build =
          new Stage(
              3,
              scan(right, ""),
              BOTH,
              new Stage.Output.Hash(keys.stream().map(PlanNode.JoinKey::build).toList()));
      String matchOfLeft = "EXISTS (FROM r WHERE " + on + ")";
      String matchOfRight = "EXISTS (FROM l WHERE " + on + ")";
      String query =
          switch (kind) {
            case INNER, LEFT, RIGHT, FULL ->
                "SELECT l.id, l.s, r.id, r.d, r.a FROM l " + kind + " JOIN r ON " + on;
            case SEMI -> "SELECT id, s FROM l WHERE " + matchOfLeft;
            case ANTI -> "SELECT id, s FROM l WHERE NOT " + matchOfLeft;
            case MARK -> "SELECT id, " + matchOfLeft + " FROM l";
            case RIGHT_SEMI -> "SELECT id, s FROM r WHERE " + matchOfRight;
            case RIGHT_ANTI -> "SELECT id, s FROM r WHERE NOT " + matchOfRight;
          };
      List<Integer> outputs =
          switch (kind) {
            case INNER, LEFT, RIGHT, FULL -> List.of(0, 4, WIDTH, WIDTH + 5, WIDTH + 7);
            case SEMI, ANTI -> List.of(0, 4);
            case MARK -> List.of(0, 2 * WIDTH);
            case RIGHT_SEMI, RIGHT_ANTI -> List.of(WIDTH, WIDTH + 4);
          };
      List<Type> types =
          outputs.stream()
              .map(index -> index == 2 * WIDTH ? Types.BOOL : TYPES.get(index % WIDTH).nullable())
              .toList();
      List<RuntimeFilter> filters =
          filtered ? List.of(new RuntimeFilter(5, 0, false, Long.MAX_VALUE)) : List.of();
      Stage join =
          new Stage(
              1,
              new PlanNode.HashJoin(
                  kind, receive(probe), receive(build), keys, residual, outputs, filters, types),
              BOTH,
              GATHER);
      check(
          "WITH l AS (FROM t WHERE %s), r AS (FROM t WHERE %s) %s".formatted(left, right, query),
          false,
          collect(join),
          join,
          probe,
          build);
    }
  }
}
