package dev.weft.catalog;

import dev.weft.block.type.SqlText;
import dev.weft.sql.lexer.Dialect;
import dev.weft.sql.lexer.Phrase;
import java.util.List;
import java.util.Objects;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The parts of a table's CREATE statement. */
public final class TableText {
  private static final List<String> CLAUSES =
      List.of("PARTITION", "PRIMARY", "ORDER", "SAMPLE", "TTL", "SETTINGS", "COMMENT");

  private TableText() {}

  /** What follows the name, in ClickHouse's dialect. */
  public static String whole(Table table) {
    return "(\n%s\n)\n%s"
        .formatted(
            declarations(table).stream()
                .map(item -> "    " + item.sql())
                .collect(Collectors.joining(",\n")),
            clauses(table).stream()
                .map(clause -> printed(table, clause, Dialect.CLICKHOUSE))
                .collect(Collectors.joining("\n")));
  }

  /** The declarations in a table's brackets: its columns, then indexes and the like. */
  public static List<Phrase> declarations(Table table) {
    Phrase definition = Phrase.of(table.definition());
    return definition.slice(1, definition.find(")").getFirst()).items();
  }

  /** What follows the brackets, from ENGINE on. */
  public static List<Phrase> clauses(Table table) {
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
  public static String printed(Table table, Phrase clause, Dialect dialect) {
    return clause.sql(dialect)
        + (clause.has(0, "SETTINGS") && table.adoption() == null
            ? ", " + Phrase.of(settings(table.distribution())).sql(dialect)
            : "");
  }

  private static String settings(Distribution distribution) {
    return switch (distribution) {
      case Distribution.Sharded _, Distribution.Local _, Distribution.Outside _ ->
          throw new IllegalArgumentException("Such a table has no settings of Weft's");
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
