package dev.weft.master.attached;

import static java.util.Objects.requireNonNull;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.ObjectName;
import dev.weft.catalog.Table;
import dev.weft.master.ddl.Distributions;
import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.Token;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The statements for a table that has a {@code distribution}: a local table and a Distributed one
 * over it, or a whole copy on every server.
 */
record TablePairs(String cluster) {
  private static final String LOCAL = "_local";

  /** The local table, if Weft made it with this one. */
  static Optional<ObjectName> local(Table table) {
    return requireNonNull(table.adoption()).paired()
        ? Optional.of(localOf(new ObjectName(table.database(), table.name())))
        : Optional.empty();
  }

  /**
   * Empty if the statement is ClickHouse's own.
   *
   * @param head the words before the name
   * @param byDefault whether a MergeTree table is distributed even if it does not say so
   */
  Optional<List<String>> create(Phrase head, ObjectName name, Phrase clauses, boolean byDefault) {
    Map<String, Token> lifted = new HashMap<>();
    Phrase kept = lift(clauses, lifted);
    String engine =
        kept.clauses("ENGINE").stream()
            .findFirst()
            .map(index -> kept.at(index + (kept.has(index + 1, "=") ? 2 : 1)).text())
            .orElse("MergeTree");
    if (lifted.isEmpty() && !(byDefault && kept.has(0, "(") && engine.endsWith("MergeTree"))) {
      return Optional.empty();
    }
    List<String> sorted = sortingColumns(kept);
    boolean merges = !engine.matches("(Replicated|Shared)?MergeTree");
    Token setting = lifted.get("distribution");
    Phrase distribution = Phrase.of(setting == null ? "" : setting.text());
    if (distribution.size() == 1 && distribution.has(0, "broadcast")) {
      return Optional.of(
          List.of(head.sql() + " " + quoted(name) + " " + commented(kept, Adopter.BROADCAST_MARK)));
    }
    List<String> key = setting == null ? sorted : Distributions.hashedNames(setting);
    if (merges && (key.isEmpty() || !sorted.containsAll(key))) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "This distribution would separate rows that "
              + engine
              + " must merge; hash by columns of the sorting key, or use 'broadcast'");
    }
    String shardingKey =
        key.isEmpty()
            ? "rand()"
            : key.stream()
                .map(column -> "ifNull(cityHash64(" + SqlText.identifier(column) + "), 0)")
                .collect(
                    Collectors.joining(
                        ", ", key.size() == 1 ? "" : "cityHash64(", key.size() == 1 ? "" : ")"));
    return Optional.of(
        List.of(
            head.sql() + " " + quoted(localOf(name)) + " " + kept.sql(),
            distributed(head.sql(), name, shardingKey)));
  }

  /** A Distributed table names its local one, so it is made anew. */
  List<String> rename(ObjectName from, ObjectName to, String shardingKey) {
    return List.of(
        "RENAME TABLE " + quoted(localOf(from)) + " TO " + quoted(localOf(to)),
        distributed("CREATE TABLE", to, shardingKey),
        "DROP TABLE " + quoted(from));
  }

  private String distributed(String head, ObjectName name, String shardingKey) {
    ObjectName local = localOf(name);
    return "%s %s AS %s ENGINE = Distributed(%s, %s, %s, %s) COMMENT %s"
        .formatted(
            head,
            quoted(name),
            quoted(local),
            SqlText.string(cluster),
            SqlText.string(local.database()),
            SqlText.string(local.name()),
            shardingKey,
            SqlText.string(Adopter.PAIR_MARK));
  }

  /**
   * The clauses without Weft's two settings. A shard is one bucket, so their number has no effect.
   */
  private static Phrase lift(Phrase clauses, Map<String, Token> lifted) {
    Phrase kept = clauses;
    for (String name : List.of("distribution", "buckets")) {
      for (int index : kept.find(name)) {
        if (kept.has(index + 1, "=")
            && kept.clauses("SETTINGS").stream().anyMatch(start -> start < index)) {
          lifted.put(name, kept.at(index + 2));
          kept =
              kept.has(index + 3, ",")
                  ? kept.slice(0, index).plus(kept.from(index + 4))
                  : kept.slice(0, index - 1).plus(kept.from(index + 3));
          break;
        }
      }
    }
    return kept;
  }

  private static List<String> sortingColumns(Phrase clauses) {
    return clauses.find("ORDER").stream()
        .limit(1)
        .map(index -> clauses.from(index + 2))
        .flatMap(
            key ->
                key.has(0, "(")
                    ? key.slice(1, key.find(")").getFirst()).items().stream()
                    : Stream.of(key.slice(0, key.at(1).kind() == Token.Kind.SYMBOL ? 0 : 1)))
        .filter(item -> item.size() == 1 && item.at(0).isName())
        .map(item -> item.at(0).text())
        .toList();
  }

  private static String commented(Phrase clauses, String mark) {
    boolean own = clauses.has(clauses.size() - 2, "COMMENT");
    return clauses.slice(0, clauses.size() - (own ? 2 : 0)).sql()
        + " COMMENT "
        + SqlText.string(own ? clauses.at(clauses.size() - 1).text() + " " + mark : mark);
  }

  static ObjectName localOf(ObjectName name) {
    return new ObjectName(name.database(), name.name() + LOCAL);
  }

  private static String quoted(ObjectName name) {
    return SqlText.qualified(name.database(), name.name());
  }
}
