package dev.weft.deploy.server;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.catalog.Catalog;
import dev.weft.initiator.dispatch.Attempt;
import dev.weft.initiator.dispatch.Dispatcher;
import dev.weft.initiator.dispatch.Origin;
import dev.weft.initiator.dispatch.RunningQuery;
import dev.weft.plan.codec.MessageCodec;
import dev.weft.plan.expression.AggregateCall;
import dev.weft.plan.expression.Expression;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.expression.SortKey;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.physical.JoinKind;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.physical.Stage;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Runs a join, an aggregation and a sort over generated rows, on this node alone, so that a
 * client's first query finds their classes loaded and their loops compiled.
 */
final class NodeWarmUp {
  private static final int ROUNDS = 6;
  private static final Type MONEY = new Type.Decimal(15, 2);
  private static final List<Type> COLUMNS = List.of(Types.INT64, MONEY, Types.STRING);

  private NodeWarmUp() {}

  static void run(Dispatcher dispatcher) {
    SessionState session =
        new SessionState(Login.DEFAULT, Catalog.DEFAULT_DATABASE, Settings.DEFAULTS);
    for (int round = 0; round < ROUNDS; round++) {
      // Dense and sparse keys use different kinds of join table.
      MasterReply.Planned sent = new MasterReply.Planned(plan(round % 2 == 0 ? 1 : 1_000_003));
      MasterReply.Planned received =
          MessageCodec.unpack(ByteBuffer.wrap(MessageCodec.pack(sent)), MasterReply.Planned.class);
      try (RunningQuery query = dispatcher.start(received, session, Origin.NONE, Attempt.FIRST)) {
        for (Block block = query.next(); block != null; block = query.next()) {
          NativeWriter.encode(query.fields(), block);
        }
      }
    }
  }

  private static PhysicalPlan plan(long spacing) {
    PlanNode join =
        new PlanNode.HashJoin(
            JoinKind.INNER,
            rows(200_000, spacing),
            new PlanNode.Receive(1, List.of(), COLUMNS),
            List.of(new PlanNode.JoinKey(0, 0, false)),
            null,
            List.of(0, 1, 5),
            List.of(),
            COLUMNS);
    Expression price = new Expression.ColumnReference(1, MONEY);
    PlanNode products =
        new PlanNode.Project(
            join,
            List.of(
                new Expression.ColumnReference(0, Types.INT64),
                new Expression.ColumnReference(2, Types.STRING),
                new Expression.Call(
                    Kernel.MULTIPLY, List.of(price, price), new Type.Decimal(30, 4))));
    PlanNode sums =
        new PlanNode.Aggregate(
            products,
            List.of(0, 1),
            List.of(
                new AggregateCall(
                    AggregateCall.Function.SUM, List.of(2), null, new Type.Decimal(38, 4))),
            false);
    PlanNode top = new PlanNode.Sort(sums, List.of(new SortKey(2, true, false)), 100L);
    Stage.Placement here = new Stage.Placement.Single();
    return new PhysicalPlan(
        0,
        List.of(
            new Stage(0, top, here, new Stage.Output.Gather()),
            new Stage(1, rows(20_000, spacing), here, Stage.Output.Broadcast.OF_ANY_SIZE)),
        top.types().stream().map(type -> new Field("value", type)).toList(),
        List.of());
  }

  private static PlanNode rows(int count, long spacing) {
    String sql =
        "SELECT toInt64(number %% 25000 * %d), CAST(number AS %s), toString(number) FROM numbers(%d)"
            .formatted(spacing, MONEY.sql(), count);
    return new PlanNode.Scan(new SqlTemplate(List.of(new SqlTemplate.Text(sql))), null, COLUMNS);
  }
}
