package dev.weft.initiator.insert;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.initiator.dispatch.Dispatcher;
import dev.weft.initiator.dispatch.RunningQuery;
import dev.weft.plan.message.QueryRequest;
import dev.weft.plan.physical.Stage;
import java.util.List;
import java.util.function.Consumer;

/** The rows that a SELECT makes on this node. Its columns count by position. */
record QuerySource(InsertContext context, QueryRequest.Run run, Dispatcher dispatcher)
    implements RowSource {
  @Override
  public void read(Consumer<Batch> sink) {
    List<Field> fields = run.plan().fields();
    boolean whole = run.plan().stages().getFirst().placement() instanceof Stage.Placement.Single;
    try (RunningQuery query = dispatcher.startHere(run)) {
      context.cancellation().onCancel(query::cancel);
      long done = 0;
      for (Block block = query.next(); block != null; block = query.next()) {
        Batch batch = new Batch(whole ? done : Batch.UNNUMBERED, block.rows());
        for (int index = 0; index < fields.size(); index++) {
          TypedColumns.put(
              context,
              batch,
              context.given().get(index),
              fields.get(index).type(),
              block.column(index));
        }
        sink.accept(batch);
        done += block.rows();
      }
    }
  }
}
