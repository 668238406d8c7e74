package dev.weft.ckbridge;

import dev.weft.block.ErrorCode;
import dev.weft.block.WeftException;
import dev.weft.plan.lexer.Phrase;
import dev.weft.plan.lexer.Token;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Keeps the expressions of DDL and VALUES to the rows of their own table. ClickHouse evaluates them
 * on the master and on every node, so they must reach no file, no server and no other table.
 */
public final class Confinement {
  /** The settings that name a file or a server, or hold SQL. */
  public static final Pattern FILE_SETTINGS =
      Pattern.compile(
          "\\w+_path|(output_)?format_schema\\w*|\\w+_url|format_template_(resultset|row)|additional_(table_filters|result_filter)|implicit_table\\w*|parallel_replicas_custom_key|dialect");

  /** Those that take a list of columns as a string, and compute its defaults. */
  private static final Set<String> DECLARING = Set.of("format", "values", "null", "generaterandom");

  /** The table functions that read nothing but their arguments. */
  private static final Set<String> GENERATORS =
      Set.of(
          "numbers",
          "numbers_mt",
          "zeros",
          "zeros_mt",
          "primes",
          "values",
          "null",
          "generaterandom",
          "generate_series",
          "generateseries",
          "view",
          "viewifpermitted",
          "viewexplain");

  /** In lower case, as are all the functions' names here. */
  private static final Set<String> OUTWARD =
      Set.of(
          "file",
          "disk",
          "hascolumnintable",
          "catboostevaluate",
          "generateserialid",
          "getmacro",
          "getserversetting",
          "showcertificate",
          "logtrace",
          "sleep",
          "sleepeachrow");

  private static final Pattern OUTWARD_FAMILY =
      Pattern.compile(
          "(__|joinget|naivebayes|filesystem|global(not)?(null)?in|notin|(not)?nullin).*");

  private static final String FUNCTIONS =
      """
      SELECT 'outward', lower(name) FROM system.functions
      WHERE if(alias_to = '', name, alias_to) IN (SELECT name FROM system.functions
        WHERE categories IN ('AI', 'Dictionary', 'Embedded Dictionary', 'Introspection'))
      UNION ALL SELECT 'outward', lower(name) FROM system.table_functions
      WHERE lower(name) NOT IN (SELECT lower(name) FROM system.functions)
      UNION ALL SELECT 'setting', lower(name) FROM system.settings
      UNION ALL
      SELECT 'higher order', lower(name) FROM system.functions WHERE higher_order
      UNION ALL SELECT 'varying', lower(name) FROM system.functions WHERE NOT deterministic""";

  private final Set<List<String>> functions = new HashSet<>();

  public Confinement(Engine engine) {
    engine
        .rows(EngineCall.internal(), FUNCTIONS)
        .forEach(row -> functions.add(List.of(row.get(0).toString(), row.get(1).toString())));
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
      if (called(phrase, index) && outward(lowerCase(phrase, index))) {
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
          || (called(phrase, index)
              && functions.contains(List.of("varying", lowerCase(phrase, index))))) {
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

  private boolean outward(String name) {
    return OUTWARD.contains(name)
        || OUTWARD_FAMILY.matcher(name).matches()
        || functions.contains(List.of("outward", name));
  }

  /** By a bracket after it, or by being passed to a function in place of a lambda. */
  private boolean called(Phrase phrase, int index) {
    if (!phrase.at(index).isName()) {
      return false;
    }
    int caller = index - 1;
    while (phrase.has(caller, "(")) {
      caller--;
    }
    return phrase.has(index + 1, "(")
        || phrase.has(caller, "APPLY")
        || (!phrase.has(index + 1, "->")
            && functions.contains(List.of("higher order", lowerCase(phrase, caller))));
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

  private static String lowerCase(Phrase phrase, int index) {
    return phrase.at(index).text().toLowerCase(Locale.ROOT);
  }

  private static WeftException refusal(Phrase phrase, int index, String what) {
    return phrase.error(
        index,
        ErrorCode.NOT_IMPLEMENTED,
        what + " is not allowed in a statement that defines or changes a table");
  }

  /**
   * Keeps a query on an embedded node's own engine to the node's tables. It has one all-powerful
   * user.
   *
   * @param phrase as ClickHouse printed it, so that both read it alike
   */
  public void checkQuery(Phrase phrase) {
    for (int index = 0; index < phrase.size(); index++) {
      String name = lowerCase(phrase, index);
      boolean generates =
          GENERATORS.contains(name) || name.matches("sleep.*|(global)?(not)?(null)?in");
      boolean setsFile =
          phrase.at(index).isName()
              && phrase.has(index + 1, "=")
              && FILE_SETTINGS.matcher(name).matches()
              && functions.contains(List.of("setting", name));
      if (phrase.has(index, "INTO", "OUTFILE")
          || phrase.has(index, "PARALLEL", "WITH")
          || setsFile
          || name.matches("weft_(buckets|staging|scratch)")
          || (DECLARING.contains(name)
              && phrase.has(index + 1, "(")
              && mayDeclareDefault(phrase.from(index + 1), name))
          || (called(phrase, index)
              && !phrase.has(index - 1, "AS")
              && outward(name)
              && !generates)) {
        throw new WeftException(
            ErrorCode.ACCESS_DENIED,
            phrase.at(index).text()
                + " is not allowed: a query on an embedded node reaches no file, no other server, and only the tables that it names");
      }
    }
  }

  /**
   * Whether the structure among a call's arguments is anything but a literal without expressions.
   * The scalar format() has a literal pattern first.
   */
  private static boolean mayDeclareDefault(Phrase call, String function) {
    List<Phrase> arguments =
        call.slice(1, call.find(")").stream().findFirst().orElse(call.size())).items();
    int structure = function.equals("format") ? 1 : 0;
    if (function.equals("format")
        && (arguments.size() != 3 || arguments.getFirst().at(0).text().contains("{"))) {
      return false;
    }
    Phrase argument = arguments.get(structure);
    return argument.size() == 1
        ? argument.at(0).kind() == Token.Kind.STRING
            ? Pattern.compile("(?i)\\b(DEFAULT|MATERIALIZED|ALIAS|EPHEMERAL)\\b")
                .matcher(argument.at(0).text())
                .find()
            : argument.at(0).isName()
        : argument.tokens().stream()
            .anyMatch(token -> token.isName() || token.is("||") || token.is("{"));
  }
}
