package dev.weft.ckbridge;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.Token;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps the expressions of DDL and VALUES to the rows of their own table. ClickHouse evaluates them
 * on the master and on every node, so they must reach no file, no server and no other table.
 */
public final class ExpressionChecker {
  /** The settings that name a file or a server, or hold SQL. */
  public static final Pattern FILE_SETTINGS =
      Pattern.compile(
          "\\w+_path|(output_)?format_schema\\w*|\\w+_url|url_base|format_template_(resultset|row)|rename_files_after_processing|additional_(table_filters|result_filter)|implicit_table\\w*|parallel_replicas_custom_key|cluster_for_parallel_replicas|(ai_function|promql)_\\w+|dialect");

  /** A query may call these: they stall it, or take a table. */
  private static final Pattern OF_QUERIES =
      Pattern.compile(
          "(?i)sleep(EachRow)?|global(not)?(null)?in\\w*|(notIn|(not)?nullIn)(IgnoreSet)?|inIgnoreSet");

  private final AllowedFunctions allowed;
  private final Set<String> varying;

  public ExpressionChecker(Engine engine) {
    allowed = new AllowedFunctions(engine);
    varying =
        engine
            .rows(
                EngineCall.internal(),
                "SELECT lower(name) FROM system.functions WHERE NOT deterministic")
            .stream()
            .map(row -> row.getFirst().toString())
            .collect(Collectors.toSet());
  }

  public void check(Phrase phrase) {
    for (int index = 0; index < phrase.size(); index++) {
      for (List<String> clause :
          List.of(
              List.of("INTO", "OUTFILE"), List.of("PARALLEL", "WITH"), List.of("ON", "CLUSTER"))) {
        if (phrase.has(index, clause.getFirst(), clause.getLast())) {
          throw refusal(phrase, index, String.join(" ", clause));
        }
      }
      if (phrase.has(index, "SELECT")
          && !(phrase.has(index - 3, "PROJECTION") && phrase.has(index - 1, "("))) {
        throw refusal(phrase, index, "A subquery");
      }
      if (phrase.has(index, "IN") && namesTable(phrase, index + 1)) {
        throw refusal(phrase, index, "IN with a table");
      }
      if (allowed.refuses(phrase, index)
          || (phrase.has(index + 1, "(")
              && phrase.at(index).isName()
              && AllowedFunctions.makesRows(phrase.at(index).text()))
          || (allowed.isCall(phrase, index)
              && OF_QUERIES.matcher(phrase.at(index).text()).matches())) {
        throw refusal(phrase, index, "The function " + phrase.at(index).text());
      }
    }
  }

  /** Refuses the functions that could give each node another value. */
  public void checkDeterministic(Phrase phrase, String reason) {
    for (int index = 0; index < phrase.size(); index++) {
      boolean niladic =
          Stream.of("CURRENT_DATE", "CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP")
              .anyMatch(phrase.at(index)::is);
      if (niladic
          || (allowed.isCall(phrase, index)
              && varying.contains(phrase.at(index).text().toLowerCase(Locale.ROOT)))) {
        throw phrase.error(
            index,
            ErrorCode.BAD_ARGUMENTS,
            "The function "
                + phrase.at(index).text()
                + " could give each node another value, "
                + reason);
      }
    }
  }

  /** ClickHouse takes a lone name after IN for a table, even in brackets. */
  private static boolean namesTable(Phrase phrase, int start) {
    int index = start;
    while (phrase.has(index, "(")) {
      index++;
    }
    Token first = phrase.at(index);
    return first.isName()
        && Stream.of("NULL", "TRUE", "FALSE", "PARTITION").noneMatch(first::is)
        && (index == start
            ? !phrase.has(index + 1, "(")
            : phrase.has(index + 1, ")") || phrase.has(index + 1, "."));
  }

  private static WeftException refusal(Phrase phrase, int index, String what) {
    return phrase.error(
        index,
        ErrorCode.NOT_IMPLEMENTED,
        what + " is not allowed in a statement that defines or changes a table");
  }
}
