package dev.weft.initiator.engine;

import com.google.common.base.Splitter;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.Dictionary;
import dev.weft.catalog.access.Privilege;
import dev.weft.catalog.access.Rights;
import dev.weft.catalog.access.Scope;
import dev.weft.ckbridge.AllowedFunctions;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.HiddenExpressions;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Keeps a query on the embedded engine to the allowed functions, and lets it reach files and other
 * servers only by a privilege. It reads a query as ClickHouse prints it.
 */
final class FunctionAccessChecker {
  private static final Pattern INTERNAL =
      Pattern.compile("(?i)weft_(buckets|staging|scratch|dictionaries|history|system_\\d+)");

  /** Without a port, ClickHouse would take its own host for itself, and read the node's buckets. */
  private static final Pattern SERVER = Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:]+]):\\d+");

  private final AllowedFunctions allowed;

  private final UserFiles files;

  FunctionAccessChecker(Engine engine, Optional<Path> filesFolder) {
    this.allowed = new AllowedFunctions(engine);

    this.files = new UserFiles(filesFolder);
  }

  /** Refuses the query, or adds the edits that put its files under the node's folder for them. */
  void check(Node query, Rights rights, TextEdits edits) {
    query
        .find(Expression.Name.class)
        .flatMap(name -> name.parts().stream())
        .filter(INTERNAL.asMatchPredicate())
        .forEach(
            name -> {
              throw HiddenExpressions.notAllowed(name);
            });
    query
        .find(Expression.Setting.class)
        .forEach(
            setting ->
                HiddenExpressions.checkSetting(
                    setting.name(), setting.value().string().orElse(null)));
    allowed.calls(query).forEach(call -> check(call, rights, edits));
  }

  private void check(Expression.Call call, Rights rights, TextEdits edits) {
    switch (call.name().toLowerCase(Locale.ROOT)) {
      case "file" -> {
        rights.require(Scope.ALL, Privilege.FILE);
        String path = files.resolve(target(call, 1)).toString();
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

      default -> {
        HiddenExpressions.check(call);

        // Its dictionary's name has been checked and replaced.
        boolean readsDictionary =
            Dictionary.FUNCTION.matcher(call.name()).matches() && !call.arguments().isEmpty();
        // A dot is a parameterized view's.
        if ((allowed.refuses(call) && !readsDictionary) || call.name().contains(".")) {
          throw HiddenExpressions.notAllowed(call.name());
        }
      }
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
        HiddenExpressions.checkColumns(argument);
      }
    }
    return arguments.getFirst().string().orElseThrow();
  }

  private static void require(boolean condition, String rule) {
    if (!condition) {
      throw denial(rule);
    }
  }

  private static WeftException denial(String message) {
    return new WeftException(ErrorCode.ACCESS_DENIED, message);
  }
}
