package dev.weft.initiator.attached;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.initiator.dispatch.Origin;
import dev.weft.initiator.dispatch.QueryWatcher;
import dev.weft.initiator.insert.InsertContext;
import dev.weft.initiator.insert.InsertOutcome;
import dev.weft.initiator.insert.TableWriter;
import dev.weft.plan.message.MasterReply;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.tree.InsertHead;
import dev.weft.sql.tree.OnDuplicate;
import java.io.IOException;
import java.util.function.DoubleConsumer;
import java.util.function.IntFunction;

/** Passes the rows of an INSERT to the servers of an attached cluster. */
public final class ShardWriter implements TableWriter {
  private final Servers servers;
  private final ExpressionChecker confinement;

  public ShardWriter(Servers servers, LocalEngine engine) {
    this.servers = servers;
    this.confinement = new ExpressionChecker(engine);
  }

  @Override
  public InsertContext vetted(InsertContext context) {
    return context.withColumns(this::confined);
  }

  /** Nobody has vetted an adopted table's defaults, and this node's engine can reach its files. */
  private TableColumn confined(TableColumn column) {
    try {
      if (!column.defaultExpression().isEmpty()) {
        confinement.check(Parser.expression(column.defaultExpression()));
      }
      return column;
    } catch (WeftException _) {
      String message =
          "Only the server can compute the default of "
              + column.name()
              + ". Give a value in every row, or leave it out of the INSERT's list of columns";
      String failure =
          "if(throwIf(1, %1$s), defaultValueOfTypeName(%2$s), defaultValueOfTypeName(%2$s))"
              .formatted(SqlText.string(message), SqlText.string(column.type().sql()));
      return new TableColumn(
          column.name(), column.type(), column.kind(), failure, column.comment());
    }
  }

  @Override
  public InsertOutcome write(
      InsertContext context,
      MasterReply.InsertTarget target,
      InsertHead head,
      Rows source,
      Origin origin,
      QueryWatcher watcher)
      throws IOException {
    if (!head.onDuplicate().equals(OnDuplicate.FAIL)) {
      throw new WeftException(
          ErrorCode.NOT_IMPLEMENTED,
          "An attached cluster has no unique keys, and so no INSERT IGNORE, REPLACE or ON DUPLICATE KEY UPDATE");
    }
    try (ServerWrite write = new ServerWrite(context, servers)) {
      return new InsertOutcome(write.all(source.open(context)));
    }
  }

  @Override
  public void restore(
      InsertContext context, long storedId, IntFunction<String> places, DoubleConsumer progress) {
    throw new WeftException(
        ErrorCode.NOT_IMPLEMENTED, "An attached cluster has no backups of Weft's own");
  }
}
