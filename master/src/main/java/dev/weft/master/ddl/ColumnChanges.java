package dev.weft.master.ddl;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.master.ddl.Rewrites.Rewrite;
import dev.weft.master.ddl.Rewrites.RowCheck;
import dev.weft.plan.distribution.BucketFunction;
import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.Token;
import java.util.ArrayList;
import java.util.List;

/** The commands of an ALTER TABLE that change columns or drop partitions. */
record ColumnChanges(ScratchTables scratch, ExpressionChecker confinement) {
  private static final List<String> COMMANDS =
      List.of(
          "ADD COLUMN",
          "DROP COLUMN",
          "RENAME COLUMN",
          "MODIFY COLUMN",
          "COMMENT COLUMN",
          "DROP PARTITION");

  /** What else ADD and DROP take, in ClickHouse or MySQL. A column of such a name needs quotes. */
  private static final List<String> OBJECTS =
      List.of(
          "CHECK",
          "COLUMN",
          "CONSTRAINT",
          "DETACHED",
          "FOREIGN",
          "FULLTEXT",
          "INDEX",
          "KEY",
          "PART",
          "PARTITION",
          "PRIMARY",
          "PROJECTION",
          "SPATIAL",
          "STATISTICS",
          "UNIQUE");

  Rewrite rewrite(Table table, Phrase written) {
    Phrase commands = spelledOut(written);
    confinement.check(commands);
    List<String> keys = new ArrayList<>(Distributions.keyColumns(table));
    List<RowCheck> checks = new ArrayList<>();
    for (Phrase command : commands.items()) {
      if (COMMANDS.stream().noneMatch(words -> command.has(0, words.split(" ", -1)))) {
        throw command.error(
            0,
            ErrorCode.NOT_IMPLEMENTED,
            "ALTER TABLE %s is not supported; it takes %s, DELETE and UPDATE"
                .formatted(
                    command.slice(0, Math.min(2, command.size())).sql(),
                    String.join(", ", COMMANDS)));
      }
      for (int index : command.find("SETTINGS")) {
        throw command.error(
            index,
            ErrorCode.NOT_IMPLEMENTED,
            "ALTER TABLE takes no SETTINGS; it always returns when it is done");
      }
      int name = command.has(2, "IF", "EXISTS") ? 4 : 2;
      int key = command.has(1, "COLUMN") ? keys.indexOf(command.at(name).text()) : -1;
      if (key >= 0 && command.has(0, "DROP")) {
        throw distributionColumn(keys.get(key), "dropped");
      } else if (key >= 0 && command.has(0, "RENAME")) {
        keys.set(key, command.at(name + 2).text());
      } else if (command.has(1, "PARTITION")
          || table.distribution() instanceof Distribution.Broadcast) {
        // Old rows get a new column's default when each copy reads or merges them.
        confinement.checkDeterministic(command, "so it cannot be used here; write a constant");
      }
    }
    TableShape shape = scratch.alter(table, commands);
    for (TableColumn after : shape.columns()) {
      table.columns().stream()
          .filter(
              before -> before.name().equals(after.name()) && !before.type().equals(after.type()))
          .forEach(before -> checks.add(lossCheck(table, before, after.type())));
    }
    Distribution distribution =
        table.distribution() instanceof Distribution.Hash(_, int buckets)
            ? new Distribution.Hash(keys, buckets)
            : table.distribution();
    return new Rewrite(commands.sql(), shape, distribution, checks);
  }

  /** MySQL lets ADD and DROP leave out the word COLUMN, and ClickHouse does not. */
  private static Phrase spelledOut(Phrase commands) {
    List<Token> tokens = new ArrayList<>(commands.tokens());
    List<Integer> separators = new ArrayList<>(commands.find(","));
    separators.addFirst(-1);
    for (int separator : separators.reversed()) {
      Token verb = commands.at(separator + 1);
      Token next = commands.at(separator + 2);
      if ((verb.is("ADD") || verb.is("DROP"))
          && next.isName()
          && OBJECTS.stream().noneMatch(next::is)) {
        tokens.add(separator + 2, new Token(Token.Kind.WORD, "COLUMN", verb.end(), verb.end()));
      }
    }
    return new Phrase(commands.source(), tokens);
  }

  static WeftException distributionColumn(String name, String change) {
    return new WeftException(
        ErrorCode.BAD_ARGUMENTS,
        "The column " + name + " decides which node a row lies on, so it cannot be " + change);
  }

  /**
   * A value is kept if it reads the same in the new type. A scalar is also kept if it converts back
   * to itself with its sign: 1.5 as 1.50, but not -1 as 255.
   */
  private static RowCheck lossCheck(Table table, TableColumn column, Type wanted) {
    if (Distributions.keyColumns(table).contains(column.name())) {
      throw distributionColumn(column.name(), "given another type");
    }
    if (column.kind() == TableColumn.Kind.EPHEMERAL) {
      return RowCheck.computing("0");
    }
    String name = SqlText.identifier(column.name());
    boolean scalars =
        BucketFunction.allowedAsKey(column.type()) && BucketFunction.allowedAsKey(wanted);
    String converted = SqlText.cast(name, scalars ? wanted.nullable() : wanted);
    String kept = "toString(%s) = toString(%s)".formatted(converted, name);
    if (scalars) {
      kept +=
          " OR (toString(%s) = toString(%s) AND startsWith(toString(%s), '-') = startsWith(toString(%s), '-'))"
              .formatted(SqlText.cast(converted, column.type().nullable()), name, converted, name);
    }
    return new RowCheck(
        "if(%s IS NULL, %d, NOT ifNull(%s, 0))".formatted(name, wanted.allowsNull() ? 0 : 1, kept),
        "The column %s holds a value that %s cannot; change those rows first"
            .formatted(column.name(), wanted.sql()));
  }
}
