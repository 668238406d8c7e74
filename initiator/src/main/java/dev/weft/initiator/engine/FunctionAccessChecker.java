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
import dev.weft.ckbridge.ExpressionChecker;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Operator;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a query on the embedded engine to the allowed functions, and lets it reach files and other
 * servers only by a privilege. It reads a query as ClickHouse prints it.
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

  private final Optional<Path> filesFolder;

  FunctionAccessChecker(Engine engine, Optional<Path> filesFolder) {
    this.allowed = new AllowedFunctions(engine);

    this.filesFolder = filesFolder;
  }

  /** Refuses the query, or adds the edits that put its files under the node's folder for them. */
  void check(Node query, Rights rights, TextEdits edits) {
    query
        .find(Expression.Name.class)
        .flatMap(name -> name.parts().stream())
        .filter(INTERNAL.asMatchPredicate())
        .forEach(
            name -> {
              throw notAllowed(name);
            });
    query
        .find(Expression.Setting.class)
        .forEach(setting -> checkSetting(setting.name(), setting.value().string().orElse(null)));
    allowed.calls(query).forEach(call -> check(call, rights, edits));
  }

  private void check(Expression.Call call, Rights rights, TextEdits edits) {
    switch (call.name().toLowerCase(Locale.ROOT)) {
      case "file" -> {
        rights.require(Scope.ALL, Privilege.FILE);
        String path = file(target(call, 1)).toString();
        edits.replace(call.arguments().getFirst().span(), SqlText.string(path));
      }
      case "url" -> {
        rights.require(Scope.ALL, Privilege.URL);
        require(
            target(call, 1).matches("(?is)https?://.*"),
            "url() takes an address that starts with http:// or https://");
      }
      case "remote", "remotesecure" -> {
        rights.require(Scope.ALL, Privilege.REMOTE);
        require(
            Splitter.onPattern("[,|]")
                .splitToStream(target(call, 2))
                .allMatch(SERVER.asMatchPredicate()),
            "remote() takes each server as host:port");
      }
      case "values", "null", "generaterandom" ->
          call.arguments().stream().limit(1).forEach(FunctionAccessChecker::checkColumns);
      case "format" -> checkFormat(call.arguments());
      default -> {
        // A dot is a parameterized view's.
        if (allowed.refuses(call) || call.name().contains(".")) {
          throw notAllowed(call.name());
        }
      }
    }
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
  private static String target(Expression.Call call, int names) {
    List<Expression> arguments = call.arguments();
    String rule = call.name() + "() takes only strings in quotes";
    require(!arguments.isEmpty() && call.parameters().isEmpty(), rule);
    for (int position = 0; position < arguments.size(); position++) {
      Expression argument = arguments.get(position);
      require(
          argument.string().isPresent()
              || (position > 0 && position <= names && argument instanceof Expression.Name),
          rule);
      if (position > names && !call.name().startsWith("remote")) {
        checkColumns(argument);
      }
    }
    return arguments.getFirst().string().orElseThrow();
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
  private static void checkFormat(List<Expression> arguments) {
    if (arguments.size() == 3 && !arguments.getFirst().string().orElse("").contains("{")) {
      checkColumns(arguments.get(1));
    }
  }

  private static void checkColumns(Expression argument) {
    require(
        argument
            .string()
            .map(columns -> !DECLARES_DEFAULT.matcher(columns).find())
            .orElseGet(
                () ->
                    argument
                        .find(Node.class)
                        .allMatch(
                            node ->
                                node instanceof Expression.Literal
                                    || (node instanceof Expression.Operation operation
                                        && operation.operator() != Operator.CONCAT
                                        && operation.operator() != Operator.ELEMENT
                                        && operation.operator() != Operator.FIELD
                                        && operation.operator() != Operator.IF))),
        "A table function takes its columns as one string in quotes, without defaults");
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
