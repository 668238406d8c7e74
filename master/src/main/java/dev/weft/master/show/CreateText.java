package dev.weft.master.show;

import dev.weft.block.SqlText;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.catalog.View;
import dev.weft.plan.lexer.Phrase;
import dev.weft.plan.settings.Dialect;
import java.util.List;
import java.util.Objects;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The statements that would make a table or a view again, in the dialect of whoever asks. */
final class CreateText {
  private static final List<String> CLAUSES =
      List.of("PARTITION", "PRIMARY", "ORDER", "SAMPLE", "TTL", "SETTINGS", "COMMENT");

  private CreateText() {}

  /** The declarations in a table's brackets: its columns, then indexes and the like. */
  static List<Phrase> declarations(Table table) {
    Phrase definition = Phrase.of(table.definition());
    return definition.slice(1, definition.find(")").getFirst()).items();
  }

  static String of(Table table, Dialect dialect) {
    if (dialect == Dialect.MYSQL) {
      return MySqlCreateText.of(table);
    }
    return "CREATE TABLE %s\n(\n%s\n)\n%s"
        .formatted(
            name(table.database(), table.name(), dialect),
            declarations(table).stream()
                .map(item -> "    " + item.sql())
                .collect(Collectors.joining(",\n")),
            clauses(table).stream()
                .map(clause -> printed(table, clause, dialect))
                .collect(Collectors.joining("\n")));
  }

  static String comment(Table table) {
    Phrase last = clauses(table).getLast();
    return last.has(0, "COMMENT") ? last.at(1).text() : "";
  }

  /** The query is shown as it was written. */
  static String of(String database, View view, Dialect dialect) {
    String columns =
        view.columns().stream()
            .map(column -> Phrase.quoted(column.name(), dialect))
            .collect(Collectors.joining(", "));
    return "CREATE VIEW %s (%s) AS %s"
        .formatted(name(database, view.name(), dialect), columns, view.sql());
  }

  private static String name(String database, String name, Dialect dialect) {
    return (dialect == Dialect.MYSQL ? "" : Phrase.quoted(database, dialect) + ".")
        + Phrase.quoted(name, dialect);
  }

  /** What follows the brackets, from ENGINE on. */
  static List<Phrase> clauses(Table table) {
    Phrase definition = Phrase.of(table.definition());
    Phrase tail = definition.from(definition.find(")").getFirst() + 1);
    // ClickHouse prints keywords in capitals.
    TreeSet<Integer> starts = new TreeSet<>(List.of(0));
    CLAUSES.forEach(
        keyword ->
            tail.clauses(keyword).stream()
                .filter(index -> tail.at(index).text().equals(keyword))
                .forEach(starts::add));
    return starts.stream()
        .map(
            start ->
                tail.slice(start, Objects.requireNonNullElse(starts.higher(start), tail.size())))
        .toList();
  }

  /** Weft's settings join ClickHouse's, of which it always has some to print. */
  static String printed(Table table, Phrase clause, Dialect dialect) {
    return clause.sql(dialect)
        + (clause.has(0, "SETTINGS") && table.adoption() == null
            ? ", " + Phrase.of(settings(table.distribution())).sql(dialect)
            : "");
  }

  private static String settings(Distribution distribution) {
    return switch (distribution) {
      case Distribution.Sharded _, Distribution.Local _ ->
          throw new IllegalArgumentException("Only an adopted table lies so");
      case Distribution.Broadcast _ -> "distribution = 'broadcast'";
      case Distribution.Random(int buckets) -> "distribution = 'random', buckets = " + buckets;
      case Distribution.Hash(List<String> columns, int buckets) -> {
        String hash =
            columns.stream()
                .map(name -> name.matches("[A-Za-z_]\\w*") ? name : SqlText.identifier(name))
                .collect(Collectors.joining(", ", "hash(", ")"));
        yield "distribution = " + SqlText.string(hash) + ", buckets = " + buckets;
      }
    };
  }
}
