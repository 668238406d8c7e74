package dev.weft.planner.function;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.print.Formulas;
import dev.weft.sql.mysql.MySqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * MySQL's JSON functions. A JSON value is its text, made by a labelled formula, so that a later
 * function or comparison can tell it from a string.
 */
final class MySqlJson {
  static final String LABEL = "json";

  private static final Pattern STEP =
      Pattern.compile(
          "\\s*(?:\\.\\s*([\\p{L}\\p{N}_$-]+|\"[^\"\\\\]+\")|\\[\\s*(\\d{1,9}|\\*)\\s*])\\s*");

  /** Up to the next comma or colon outside a string. MySQL prints a blank after those. */
  private static final String TO_SEPARATOR = "(?:\"(?:[^\"\\\\]|\\\\.)*\"|[^\",:])*(?:[,:]|$)";

  private static final String QUOTED = "replaceAll(toJSONString($1), '\\\\/', '/')";

  private MySqlJson() {}

  static void define(MySqlFunctions table) {
    table.define(
        "json_extract", 2, MySqlFunctions.ANY_NUMBER, call -> printed(call, extract(call)));
    table.define(
        "json_value",
        2,
        2,
        call ->
            unquoted(
                call.engine(), call.formula("if(match($1, '^[[{n]'), NULL, $1)", extract(call))));
    table.define("json_unquote", 1, 1, call -> unquoted(call.engine(), call.text(0)));
    table.define("json_quote", 1, 1, call -> call.strict(QUOTED, call.text(0)));
    table.define("json_valid", 1, 1, call -> call.formula("isValidJSON($1)", call.text(0)));
    table.define(
        "json_type",
        1,
        1,
        call ->
            call.strict(
                "if(isValidJSON($1), transform(toString(JSONType($1)), ['Int64', 'UInt64', 'Bool'], ['INTEGER', 'INTEGER', 'BOOLEAN'], upper(toString(JSONType($1)))), NULL)",
                call.text(0)));
    table.define(
        "json_length",
        1,
        2,
        call ->
            call.strict(
                "if(isValidJSON($1), toInt64(if(JSONType($1) IN ('Array', 'Object'), JSONLength($1), 1)), NULL)",
                subject(call)));
    table.define(
        "json_keys",
        1,
        2,
        call ->
            printed(
                call,
                call.strict(
                    "if(JSONType($1) = 'Object', toJSONString(JSONExtractKeys($1)), NULL)",
                    subject(call))));
    table.define("json_contains_path", 3, MySqlFunctions.ANY_NUMBER, MySqlJson::containsPath);
    table.define(
        "cast as json",
        1,
        1,
        call ->
            printed(
                call,
                Coercions.isText(call.get(0).type()) || call.get(0).type() instanceof Type.Opaque
                    ? call.strict(
                        "concat($1, repeat(' ', "
                            + Formulas.failing("NOT isValidJSON($1)", "Invalid JSON text in a CAST")
                            + "))",
                        call.text(0))
                    : encoded(call.coercions(), call.get(0))));
    table.defineOverNulls(
        "json_array",
        0,
        MySqlFunctions.ANY_NUMBER,
        call ->
            enclosed(
                call,
                "[",
                call.arguments().stream().map(value -> element(call.coercions(), value)).toList(),
                "]"));
    table.defineOverNulls("json_object", 0, MySqlFunctions.ANY_NUMBER, MySqlJson::object);
  }

  static boolean isJson(Scalar value) {
    return MySqlValues.is(value, MySqlType.Name.JSON);
  }

  static Scalar labelled(EngineCalls engine, Scalar text) {
    return engine.labelled(LABEL, "$1", text);
  }

  static Scalar unquotedIfJson(EngineCalls engine, Scalar text) {
    return isJson(text) ? unquoted(engine, text) : text;
  }

  /** A value as it stands in an array or an object. */
  static Scalar element(MySqlCoercions coercions, Scalar value) {
    return Scalars.call(
        Kernel.COALESCE, Types.STRING, encoded(coercions, value), Scalars.string("null"));
  }

  /** A key, a colon and a value. */
  static Scalar member(MySqlCoercions coercions, Scalar key, Scalar value) {
    Scalar name = coercions.engine().strict("json_quote", QUOTED, coercions.text(key));
    return coercions
        .engine()
        .formula(
            "member",
            "concat(ifNull($1, ''), repeat(' ', "
                + Formulas.failing("isNull($1)", "A JSON object cannot have NULL as a key")
                + "), ': ', $2)",
            name,
            element(coercions, value));
  }

  private static Scalar encoded(MySqlCoercions coercions, Scalar value) {
    if (value.type() instanceof Type.Bool) {
      return coercions.engine().strict("json_boolean", "if($1, 'true', 'false')", value);
    }
    return isJson(value)
            || Numbers.isNumber(value.type())
            || value.type() instanceof Type.Opaque
            || Scalars.isNull(value)
        ? coercions.text(value)
        : coercions.engine().strict("json_quote", QUOTED, coercions.text(value));
  }

  private static Scalar unquoted(EngineCalls engine, Scalar text) {
    return engine.strict(
        "json_unquote",
        "if(startsWith($1, '\"') AND isValidJSON($1), JSONExtractString($1), $1)",
        text);
  }

  /** Reformats JSON as MySQL prints it. Only an array or an object has separators. */
  private static Scalar printed(MySqlCall call, Scalar text) {
    return labelled(
        call.engine(),
        call.strict(
            "if(match($1, '^ *[[{]'), trimRight(replaceRegexpAll(JSONExtractRaw($1), $2, '\\\\0 ')), $1)",
            text,
            Scalars.string(TO_SEPARATOR)));
  }

  private static Scalar subject(MySqlCall call) {
    return call.size() == 1 ? call.text(0) : extract(call);
  }

  /** One value; or, for several paths or a wildcard, an array of all that they find. */
  private static Scalar extract(MySqlCall call) {
    Scalar[] found =
        IntStream.range(1, call.size())
            .mapToObj(index -> found(call, index))
            .toArray(Scalar[]::new);
    if (found.length == 1 && !path(call, 1).contains("[*]")) {
      return found[0];
    }
    return call.formula(
        "nullIf(concat('[', arrayStringConcat(["
            + Formulas.placeholders(1, found.length)
            + "], ','), ']'), '[]')",
        found);
  }

  /** The values at a path, with commas between them; or NULL. */
  private static Scalar found(MySqlCall call, int index) {
    return call.strict(
        "nullIf(substring(JSON_QUERY($1, $2), 2, -1), '')",
        call.text(0),
        Scalars.string(path(call, index)));
  }

  /** A path as ClickHouse spells it. */
  private static String path(MySqlCall call, int index) {
    String written = call.constantText(index).strip();
    StringBuilder path = new StringBuilder("$");
    Matcher step = STEP.matcher(written);
    int end = written.startsWith("$") ? 1 : -1;
    while (end > 0 && step.region(end, written.length()).lookingAt()) {
      path.append(
          step.group(1) == null
              ? "[" + step.group(2) + "]"
              : ".\"" + step.group(1).replace("\"", "") + "\"");
      end = step.end();
    }
    if (end != written.length()) {
      throw call.unsupported(
          "the path is "
              + SqlText.string(written)
              + "; it takes $ and then .key, .\"key\", [n] or [*]");
    }
    return path.toString();
  }

  private static Scalar containsPath(MySqlCall call) {
    String mode = call.constantText(1).toLowerCase(Locale.ROOT);
    if (!mode.equals("one") && !mode.equals("all")) {
      throw call.unsupported("argument 2 is not 'one' or 'all'");
    }
    List<Scalar> tests =
        IntStream.range(2, call.size())
            .mapToObj(index -> Scalars.not(Scalars.test(Kernel.IS_NULL, found(call, index))))
            .toList();
    return call.formula(
        "if(isValidJSON($1), $2, NULL)",
        call.text(0),
        mode.equals("one") ? Scalars.or(tests) : Scalars.and(tests));
  }

  private static Scalar object(MySqlCall call) {
    if (call.size() % 2 != 0) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS, "The keys and values of json_object must come in pairs");
    }
    return enclosed(
        call,
        "{",
        IntStream.range(0, call.size() / 2)
            .mapToObj(pair -> member(call.coercions(), call.get(2 * pair), call.get(2 * pair + 1)))
            .toList(),
        "}");
  }

  private static Scalar enclosed(
      MySqlCall call, String opening, List<Scalar> parts, String closing) {
    List<Scalar> pieces = new ArrayList<>(List.of(Scalars.string(opening)));
    for (Scalar part : parts) {
      pieces.addAll(pieces.size() == 1 ? List.of(part) : List.of(Scalars.string(", "), part));
    }
    pieces.add(Scalars.string(closing));
    return labelled(call.engine(), Scalars.call(Kernel.CONCATENATE, Types.STRING, pieces));
  }
}
