package dev.weft.initiator.engine;

import com.google.common.base.Splitter;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Rights;
import dev.weft.catalog.access.Scope;
import dev.weft.ckbridge.AllowedFunctions;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.lexer.Edit;
import dev.weft.sql.lexer.Phrase;
import dev.weft.sql.lexer.Token;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a query on the embedded engine to the allowed functions, and lets it reach files and other
 * servers only by a privilege. It reads a query as {@link EngineParser#printed} gives it.
 */
final class FunctionAccessChecker {
  private static final Pattern INTERNAL =
      Pattern.compile("(?i)weft_(buckets|staging|scratch|system_\\d+)");

  /** ClickHouse computes the defaults in a list of columns, which a string would hide from us. */
  private static final Pattern DECLARES_DEFAULT =
      Pattern.compile("(?i)\\b(DEFAULT|MATERIALIZED|ALIAS|EPHEMERAL)\\b");

  /** Without a port, ClickHouse would take its own host for itself, and read the node's buckets. */
  private static final Pattern SERVER = Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:]+]):\\d+");

  private final AllowedFunctions allowed;
  private final Set<String> settings;
  private final Optional<Path> filesFolder;

  FunctionAccessChecker(Engine engine, Optional<Path> filesFolder) {
    this.allowed = new AllowedFunctions(engine);
    this.settings =
        engine.rows(EngineCall.internal(), "SELECT name FROM system.settings").stream()
            .map(row -> row.getFirst().toString())
            .collect(Collectors.toSet());
    this.filesFolder = filesFolder;
  }

  /** Refuses the query, or gives the edits that put its files under the node's folder for them. */
  Map<Integer, Edit> check(Phrase query, Rights rights) {
    Map<Integer, Edit> edits = new HashMap<>();
    for (int index = 0; index < query.size(); index++) {
      Token token = query.at(index);
      if (!token.isName()) {
        continue;
      }
      if (query.has(index, "INTO", "OUTFILE")
          || query.has(index, "PARALLEL", "WITH")
          || INTERNAL.matcher(token.text()).matches()) {
        throw notAllowed(token.text());
      }
      if (query.has(index + 1, "=") && settings.contains(token.text())) {
        checkSetting(
            token.text(),
            query.at(index + 2).kind() == Token.Kind.STRING ? query.at(index + 2).text() : null);
      }
      switch (query.has(index + 1, "(") ? token.text().toLowerCase(Locale.ROOT) : "") {
        case "file" -> {
          rights.require(Scope.ALL, Privilege.FILE);
          edits.put(
              index + 2, new Edit(1, SqlText.string(file(target(query, index, 1)).toString())));
        }
        case "url" -> {
          rights.require(Scope.ALL, Privilege.URL);
          require(
              target(query, index, 1).matches("(?is)https?://.*"),
              "url() takes an address that starts with http:// or https://");
        }
        case "remote", "remotesecure" -> {
          rights.require(Scope.ALL, Privilege.REMOTE);
          require(
              Splitter.onPattern("[,|]")
                  .splitToStream(target(query, index, 2))
                  .allMatch(SERVER.asMatchPredicate()),
              "remote() takes each server as host:port");
        }
        case "values", "null", "generaterandom" -> checkColumns(arguments(query, index).getFirst());
        case "format" -> checkFormat(arguments(query, index));
        default -> {
          if (allowed.refuses(query, index)) {
            throw notAllowed(token.text());
          }
        }
      }
    }
    return edits;
  }

  /** The text is null if it is not known. */
  static void checkSetting(String name, @Nullable String text) {
    boolean reaches =
        switch (name) {
          case "count_distinct_implementation" -> text == null || !text.matches("uniq\\w*");
          case "schema_inference_hints" -> text == null || DECLARES_DEFAULT.matcher(text).find();
          default ->
              ExpressionChecker.FILE_SETTINGS.matcher(name).matches()
                  && !name.startsWith(Settings.PARAMETER);
        };
    if (reaches) {
      throw notAllowed("This value of the setting " + name);
    }
  }

  /** A call's first argument. All are literals, but for some after it, which may be names. */
  private static String target(Phrase query, int call, int names) {
    List<Phrase> arguments = arguments(query, call);
    for (int position = 0; position < arguments.size(); position++) {
      Phrase argument = arguments.get(position);
      boolean named =
          position > 0
              && position <= names
              && argument.tokens().stream().allMatch(token -> token.isName() || token.is("."));
      require(
          named || isString(argument), query.at(call).text() + "() takes only strings in quotes");
      if (position > names && !query.at(call).text().startsWith("remote")) {
        checkColumns(argument);
      }
    }
    return arguments.getFirst().at(0).text();
  }

  private Path file(String name) {
    Path folder =
        filesFolder.orElseThrow(
            () -> denial("This node has no files_dir, so file() reads nothing"));
    // ClickHouse expands braces, from which two dots could come.
    require(
        !name.startsWith("/") && !name.matches("(?s)(.*/)?\\.\\.(/.*)?|.*[{}\\\\\\x00\\p{Cs}].*"),
        "file() takes a path under the node's files_dir, without a leading slash, .. or braces");
    return folder.resolve(name);
  }

  /**
   * The table function with a list of columns has three arguments; so may the scalar one, which
   * starts with a pattern.
   */
  private static void checkFormat(List<Phrase> arguments) {
    Phrase first = arguments.getFirst();
    if (arguments.size() == 3 && !(isString(first) && first.at(0).text().contains("{"))) {
      checkColumns(arguments.get(1));
    }
  }

  private static void checkColumns(Phrase argument) {
    require(
        isString(argument)
            ? !DECLARES_DEFAULT.matcher(argument.at(0).text()).find()
            : argument.tokens().stream()
                .noneMatch(token -> token.isName() || token.is("||") || token.is("{")),
        "A table function takes its columns as one string in quotes, without defaults");
  }

  private static List<Phrase> arguments(Phrase query, int call) {
    Phrase rest = query.from(call + 1);
    return rest.slice(1, rest.find(")").stream().findFirst().orElse(rest.size())).items();
  }

  private static boolean isString(Phrase argument) {
    return argument.size() == 1 && argument.at(0).kind() == Token.Kind.STRING;
  }

  private static void require(boolean condition, String rule) {
    if (!condition) {
      throw denial(rule);
    }
  }

  private static WeftException notAllowed(String what) {
    return denial(
        what
            + " is not allowed on an embedded node: it could reach a file, a server or a table that the query does not name");
  }

  private static WeftException denial(String message) {
    return new WeftException(ErrorCode.ACCESS_DENIED, message);
  }
}
