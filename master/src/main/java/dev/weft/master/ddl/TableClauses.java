package dev.weft.master.ddl;

import dev.weft.block.error.ErrorCode;
import dev.weft.catalog.Names;
import dev.weft.catalog.Table;
import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.Token;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What follows the name in a CREATE TABLE, with Weft's two settings lifted out, and its engine and
 * other settings vetted.
 */
public record TableClauses(
    Phrase forClickHouse,
    Optional<Token> distribution,
    Optional<Token> buckets,
    boolean namesEngine) {

  /** Others name disks and servers, or would change how inserts are published. */
  private static final Set<String> ENGINE_SETTINGS =
      Set.of(
          "allow_experimental_reverse_key",
          "allow_floating_point_partition_key",
          "allow_nullable_key",
          "allow_suspicious_indices",
          "deduplicate_merge_projection_mode",
          "index_granularity",
          "index_granularity_bytes",
          "max_compress_block_size",
          "max_parts_in_total",
          "merge_with_ttl_timeout",
          "min_age_to_force_merge_seconds",
          "min_bytes_for_wide_part",
          "min_compress_block_size",
          "min_rows_for_wide_part",
          "old_parts_lifetime",
          "parts_to_delay_insert",
          "parts_to_throw_insert",
          "ratio_of_defaults_for_sparse_serialization",
          "ttl_only_drop_parts");

  /** A setting is three tokens, and a comma parts it from the next. */
  private static final int SETTING_TOKENS = 4;

  static TableClauses parse(Phrase phrase) {
    for (int index : phrase.find("AS")) {
      throw phrase.error(
          index,
          ErrorCode.NOT_IMPLEMENTED,
          "CREATE TABLE takes only another table's name after AS, before any ENGINE; to fill a table from a query, create it and run INSERT ... SELECT");
    }
    List<Integer> engines = phrase.clauses("ENGINE");
    engines.forEach(
        index -> checkEngine(phrase, phrase.has(index + 1, "=") ? index + 2 : index + 1));
    Map<String, Token> lifted = new HashMap<>();
    Phrase kept = phrase;
    for (int index : phrase.clauses("SETTINGS").reversed()) {
      kept = lift(kept, index, lifted);
    }
    return new TableClauses(
        kept,
        Optional.ofNullable(lifted.get("distribution")),
        Optional.ofNullable(lifted.get("buckets")),
        !engines.isEmpty());
  }

  private static void checkEngine(Phrase phrase, int index) {
    Token engine = phrase.at(index);
    if (!engine.isName()) {
      throw phrase.error(
          index, ErrorCode.SYNTAX_ERROR, "Syntax error: expected the name of an engine");
    }
    if (!Table.ENGINES.contains(engine.text())) {
      throw phrase.error(
          index,
          ErrorCode.NOT_IMPLEMENTED,
          "The table engine "
              + engine.text()
              + " is not supported; use one of "
              + String.join(", ", Table.ENGINES)
              + ", or an outside source, such as MySQL or S3");
    }
  }

  /** The phrase without Weft's settings in the clause that starts at this index. */
  private static Phrase lift(Phrase phrase, int clause, Map<String, Token> lifted) {
    Phrase kept = phrase.slice(0, 0);
    int index = clause + 1 - SETTING_TOKENS;
    do {
      index += SETTING_TOKENS;
      String name = phrase.at(index).text();
      Token value = phrase.at(index + 2);
      boolean ours = name.equals("distribution") || name.equals("buckets");
      if (phrase.at(index).isName() && !ours && !ENGINE_SETTINGS.contains(name)) {
        List<String> known =
            Stream.concat(ENGINE_SETTINGS.stream(), Stream.of("distribution", "buckets")).toList();
        throw phrase.error(
            index,
            ErrorCode.UNKNOWN_SETTING,
            "The table setting " + name + " is not supported" + Names.suggestion(name, known));
      }
      if (!phrase.at(index).isName()
          || !phrase.has(index + 1, "=")
          || phrase.has(index + 3, "(")
          || value.kind() == Token.Kind.SYMBOL
          || value.kind() == Token.Kind.END) {
        throw phrase.error(
            index,
            ErrorCode.SYNTAX_ERROR,
            "Syntax error: expected a setting with a plain value, as in distribution = 'hash(id)'");
      }
      if (!ours) {
        // The comma before a setting is kept with it, unless it is the first to be kept.
        kept = kept.plus(phrase.slice(kept.size() == 0 ? index : index - 1, index + 3));
      } else if (lifted.put(name, value) != null) {
        throw phrase.error(
            index, ErrorCode.BAD_ARGUMENTS, "The setting " + name + " is given twice");
      }
    } while (phrase.has(index + 3, ","));
    Phrase after = phrase.from(index + 3);
    if (after.size() > 0 && !after.has(0, "COMMENT") && !after.has(0, "SETTINGS")) {
      throw after.error(
          0, ErrorCode.SYNTAX_ERROR, "Syntax error: only COMMENT may follow SETTINGS");
    }
    return phrase.slice(0, kept.size() == 0 ? clause : clause + 1).plus(kept).plus(after);
  }
}
