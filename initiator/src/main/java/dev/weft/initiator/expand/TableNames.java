package dev.weft.initiator.expand;

import dev.weft.initiator.engine.InOperands;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.EmbeddedDdl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Inquiry;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the names of tables that a statement does not qualify. */
public final class TableNames {
  private TableNames() {}

  /** Those after FROM, JOIN and IN, but for the names of CTEs. One after IN may be a column's. */
  static Stream<Expression.Name> readBy(Node root) {
    return Stream.concat(Query.tablesIn(root), InOperands.direct(root))
        .filter(name -> name.parts().size() == 1 && !Query.isCommonTable(root, name));
  }

  /** A view outlasts its session, and so cannot read a temporary table. */
  static Stream<Expression.Name> thatMayBeTemporary(Statement statement) {
    Node root = Expansion.root(statement);
    if (root instanceof Ddl.CreateView || root instanceof EmbeddedDdl.CreateMaterializedView) {
      return Stream.empty();
    }
    Stream<Expression.Name> subjects =
        statement instanceof Statement.Insert insert
            ? Stream.of(insert.head().table())
            : subjects(root);
    return Stream.concat(
        subjects.filter(name -> name.parts().size() == 1),
        root == null ? Stream.empty() : readBy(root));
  }

  private static Stream<Expression.Name> subjects(@Nullable Node statement) {
    return switch (statement) {
      case Statement.Show show -> subjects(show.inquiry());
      case Inquiry.Listing listing when listing.database() == null ->
          Stream.ofNullable(listing.table());
      case Inquiry.CreateTable asked -> Stream.of(asked.name());
      case Inquiry.Exists asked when asked.kind() == Ddl.ObjectKind.TABLE ->
          Stream.of(asked.name());
      case Ddl.CreateTable create -> Stream.ofNullable(create.model());
      case Ddl.Drop drop when drop.kind() == Ddl.ObjectKind.TABLE -> drop.names().stream();
      case Ddl.Truncate truncate -> Stream.of(truncate.table());
      case Ddl.Alter alter -> Stream.of(alter.table());
      case Ddl.Mutation mutation -> Stream.of(mutation.table());
      case Ddl.Optimize optimize -> Stream.of(optimize.table());
      case Ddl.Analyze analyze -> analyze.tables().stream();
      case EmbeddedDdl.CreateIndex create -> Stream.of(create.table());
      case null, default -> Stream.empty();
    };
  }

  public static void qualify(Stream<Expression.Name> names, String database, TextEdits edits) {
    names
        .map(Expression.Name::span)
        .distinct()
        .forEach(
            name ->
                edits.replace(
                    name, " " + SqlPrinter.name(database, name.dialect()) + "." + name.text()));
  }

  public static Stream<Expression.Name> allReadBy(Statement statement) {
    return Stream.ofNullable(Expansion.root(statement)).flatMap(Query::tablesIn);
  }

  /** A DELETE or an UPDATE with a join counts as a change of all its tables. */
  public static Stream<Expression.Name> changedBy(Statement statement) {
    return statement instanceof Statement.Insert insert
        ? Stream.of(insert.head().table())
        : switch (Expansion.root(statement)) {
          case Ddl.Rename rename -> rename.renamings().stream().map(Ddl.Renaming::from);
          case EmbeddedDdl.Exchange exchange -> exchange.find(Expression.Name.class);
          case Ddl.Mutation mutation ->
              Stream.concat(
                  Stream.of(mutation.table()),
                  mutation.sources().stream().flatMap(Query::tablesIn));
          case Ddl.CreateTable create -> Stream.of(create.name());
          case Ddl.Analyze _ -> Stream.empty();
          case null -> Stream.empty();
          case Node other -> subjects(other);
        };
  }
}
