package dev.weft.master.attached;

import dev.weft.block.type.SqlText;
import dev.weft.sql.Dialect;
import dev.weft.sql.Span;
import dev.weft.sql.printer.DdlPrinter;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Statement;

/** Prints a DDL statement for an attached server, with the parts that its tree leaves out. */
record ServerText(Statement.Definition statement) {
  /**
   * @param onCluster whether any ON CLUSTER stays
   */
  String whole(boolean onCluster) {
    String on =
        onCluster && statement.onCluster() != null
            ? " " + printer(true).print(statement.onCluster().span())
            : "";
    // Only the tree has MySQL's forms in ClickHouse's.
    boolean translated = statement.span().dialect() == Dialect.MYSQL && statement.refusal() == null;
    return switch (statement.ddl()) {
      case Ddl.CreateTable create when translated && create.query() == null ->
          DdlPrinter.FOR_CLICKHOUSE.create(
              create, SqlPrinter.sql(create.name()) + on, create.definition());
      case Ddl.CreateDatabase create when translated ->
          "CREATE DATABASE "
              + (create.ifAbsent() ? "IF NOT EXISTS " : "")
              + SqlText.identifier(create.name())
              + on
              + (create.engine() == null ? "" : " " + SqlPrinter.sql(create.engine()));
      case Ddl.Alter alter -> about(alter.table(), SqlPrinter.sql(alter.table()) + on);
      default -> printer(onCluster).print(statement.span());
    };
  }

  /** The statement without ON CLUSTER, and with other text for its table's name. */
  String about(Expression.Name table, String name) {
    return statement.ddl() instanceof Ddl.Alter alter
        ? "ALTER TABLE "
            + name
            + " "
            + DdlPrinter.FOR_CLICKHOUSE.commands(alter.commands())
            + unknownEnd()
        : printer(false).replace(table.span(), name).print(statement.span());
  }

  /** What follows the tree's last token, after a space, but for ON CLUSTER. */
  String unknownEnd() {
    Span whole = statement.span();
    return " "
        + printer(false)
            .print(
                new Span(
                    whole.sql(),
                    whole.dialect(),
                    statement.ddl().span().end(),
                    whole.end(),
                    whole.inVersionedComment()));
  }

  private SqlPrinter printer(boolean onCluster) {
    SqlPrinter printer = new SqlPrinter(Dialect.CLICKHOUSE);
    return onCluster || statement.onCluster() == null
        ? printer
        : printer.replace(statement.onCluster().span(), "");
  }
}
