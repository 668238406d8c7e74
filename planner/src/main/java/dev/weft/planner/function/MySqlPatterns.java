package dev.weft.planner.function;

import dev.weft.planner.logical.Scalars;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** MySQL's functions of regular expressions, in which a dot matches no line break unless asked. */
final class MySqlPatterns {

  private MySqlPatterns() {}

  static void define(MySqlFunctions table) {
    table.define(
        "regexp_like",
        2,
        3,
        call ->
            call.coercions()
                .standard()
                .condition(
                    call.formula(
                        "match($1, concat($3, $2))",
                        call.text(0),
                        call.text(1),
                        Scalars.string(flags(call)))));
    table.define(
        "regexp_substr",
        2,
        2,
        call ->
            call.strict(
                "if(match($1, %s), regexpExtract($1, %s, 0), NULL)"
                    .formatted(plain(call), plain(call)),
                call.text(0),
                Scalars.string(call.constantText(1))));
    table.define(
        "regexp_instr",
        2,
        2,
        call ->
            call.strict(
                "toInt32(match($1, %1$s) * (1 + lengthUTF8(regexpExtract($1, concat('^(.*?)(?:', %1$s, ')'), 1))))"
                    .formatted(plain(call)),
                call.text(0),
                Scalars.string(call.constantText(1))));
    table.define(
        "regexp_replace",
        3,
        3,
        call ->
            call.formula(
                "replaceRegexpAll($1, " + plain(call) + ", $3)",
                call.text(0),
                call.text(1),
                Scalars.string(replacement(call.constantText(2)))));
  }

  private static String plain(MySqlCall call) {
    return "concat('" + usualFlags(call) + "', $2)";
  }

  private static String usualFlags(MySqlCall call) {
    return call.functions().collations().common(call.get(0), call.get(1)).ignoresCase()
        ? "(?-s)(?i)"
        : "(?-s)";
  }

  private static String flags(MySqlCall call) {
    StringBuilder flags = new StringBuilder(usualFlags(call));
    for (char flag : (call.size() == 2 ? "" : call.constantText(2)).toCharArray()) {
      flags.append(
          switch (flag) {
            case 'c' -> "(?-i)";
            case 'i' -> "(?i)";
            case 'm' -> "(?m)";
            case 'n' -> "(?s)";
            case 'u' -> "";
            default -> throw call.unsupported("the match type has " + flag);
          });
    }
    return flags.toString();
  }

  /** A group is {@code $1} in MySQL and {@code \1} in MariaDB and ClickHouse. */
  private static String replacement(String written) {
    return Pattern.compile("(?s)[$\\\\]([\\d])|\\\\(.)")
        .matcher(written)
        .replaceAll(
            escape ->
                Matcher.quoteReplacement(
                    escape.group(1) != null
                        ? "\\" + escape.group(1)
                        : escape.group(2).replace("\\", "\\\\")));
  }
}
