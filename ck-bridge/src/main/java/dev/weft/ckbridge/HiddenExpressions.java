package dev.weft.ckbridge;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Operator;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Refuses the strings in which ClickHouse would find SQL, or the name of a file or a server, that
 * no check of a syntax tree sees.
 */
public final class HiddenExpressions {
  /** ClickHouse computes the defaults in a list of columns. */
  private static final Pattern DECLARES_DEFAULT =
      Pattern.compile("(?i)\\b(DEFAULT|MATERIALIZED|ALIAS|EPHEMERAL)\\b");

  /** These could put such a list together. */
  private static final Set<Operator> OF_STRINGS =
      EnumSet.of(Operator.CONCAT, Operator.ELEMENT, Operator.FIELD, Operator.IF);

  private HiddenExpressions() {}

  /** For a call of a table function that makes rows of its arguments. Any other passes. */
  public static void check(Expression.Call call) {
    List<Expression> arguments = call.arguments();
    switch (call.name().toLowerCase(Locale.ROOT)) {
      case "values", "null", "generaterandom" ->
          arguments.stream().limit(1).forEach(HiddenExpressions::checkColumns);
      case "format" -> {
        // The scalar function may have three arguments too, but starts with a pattern.
        if (arguments.size() == 3 && !arguments.getFirst().string().orElse("").contains("{")) {
          checkColumns(arguments.get(1));
        }
      }
      default -> {}
    }
  }

  /** For an argument that may be a list of columns. */
  public static void checkColumns(Expression argument) {
    boolean plain =
        argument
            .string()
            .map(columns -> !DECLARES_DEFAULT.matcher(columns).find())
            .orElseGet(
                () ->
                    isNoString(argument)
                        || argument
                            .find(Node.class)
                            .allMatch(
                                node ->
                                    node instanceof Expression.Literal
                                        || (node instanceof Expression.Operation operation
                                            && !OF_STRINGS.contains(operation.operator()))));
    if (!plain) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          "A table function takes its columns as one string in quotes, without defaults");
    }
  }

  private static boolean isNoString(Expression argument) {
    return argument.bare() instanceof Expression.Operation operation
        && (operation.operator() == Operator.TUPLE || operation.operator() == Operator.ARRAY);
  }

  /** The text is null if it is not known. */
  public static void checkSetting(String name, @Nullable String text) {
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

  public static WeftException notAllowed(String what) {
    return new WeftException(
        ErrorCode.ACCESS_DENIED,
        what
            + " is not allowed on an embedded node: it could reach a file, a server or a table that the query does not name");
  }
}
