package dev.weft.master.show;

import static java.util.Objects.requireNonNull;

import dev.weft.block.SqlText;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.catalog.View;
import dev.weft.plan.lexer.Phrase;
import dev.weft.plan.settings.Dialect;
import java.util.ArrayList;
import java.util.List;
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

  /** Tools read MySQL's layout by the line, and it leaves the database out. */
  static String of(Table table, Dialect dialect) {
    boolean mysql = dialect == Dialect.MYSQL;
    String indent = mysql ? "  " : "    ";
    String declarations =
        declarations(table).stream()
            .map(item -> indent + item.sql(dialect))
            .collect(Collectors.joining(",\n"));
    String clauses = String.join(mysql ? " " : "\n", clauses(table, dialect));
    return (mysql ? "CREATE TABLE %s (\n%s\n) %s" : "CREATE TABLE %s\n(\n%s\n)\n%s")
        .formatted(name(table.database(), table.name(), dialect), declarations, clauses);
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

  private static List<String> clauses(Table table, Dialect dialect) {
    Phrase definition = Phrase.of(table.definition());
    Phrase tail = definition.from(definition.find(")").getFirst() + 1);
    // ClickHouse prints keywords in capitals, and always has some setting to print.
    TreeSet<Integer> starts = new TreeSet<>(List.of(0, tail.size()));
    CLAUSES.forEach(
        keyword ->
            tail.find(keyword).stream()
                .filter(index -> tail.at(index).text().equals(keyword))
                .forEach(starts::add));
    int settings = table.adoption() == null ? tail.find("SETTINGS").getLast() : -1;
    List<String> clauses = new ArrayList<>();
    for (int start : starts.headSet(tail.size())) {
      String clause = tail.slice(start, requireNonNull(starts.higher(start))).sql(dialect);
      clauses.add(
          start == settings
              ? clause + ", " + Phrase.of(settings(table.distribution())).sql(dialect)
              : clause);
    }
    return clauses;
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
