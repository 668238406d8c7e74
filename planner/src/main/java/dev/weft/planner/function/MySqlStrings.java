package dev.weft.planner.function;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.collation.Collation;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.print.Formulas;
import dev.weft.sql.mysql.MySqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** MySQL's string functions, which count characters where ClickHouse's count bytes. */
final class MySqlStrings {
  /** A letter whose capital is several, as that of ß or of a ligature, stays as it is. */
  private static final String UPPER =
      "if(ifNull(lengthUTF8(upperUTF8($1)) = lengthUTF8($1), true), upperUTF8($1), arrayStringConcat(arrayMap("
          + "letter -> if(lengthUTF8(upperUTF8(letter)) = 1, upperUTF8(letter), letter),"
          + " extractAll(ifNull($1, ''), '(?s).'))))";

  private MySqlStrings() {}

  static void define(MySqlFunctions table) {
    Map.of(
            // MySQL maps each character to one character, whatever stands beside it.
            "lower, lcase", "lowerUTF8(replaceAll(replaceAll($1, 'İ', 'i'), 'Σ', 'σ'))",
            "upper, ucase", UPPER,
            "reverse", "reverseUTF8($1)",
            "ltrim", "trimLeft($1)",
            "rtrim", "trimRight($1)",
            "ascii", "reinterpretAsUInt8($1)",
            "ord", "reinterpretAsUInt32(reverse(leftUTF8($1, 1)))",
            "bit_length", "toInt64(length($1) * 8)")
        .forEach(
            (names, sql) -> table.define(names, 1, 1, call -> call.formula(sql, call.text(0))));
    table.define(
        "left",
        2,
        2,
        call -> call.formula("leftUTF8($1, $2 * ($2 > 0))", call.text(0), call.integer(1)));
    table.define(
        "right",
        2,
        2,
        call -> call.formula("rightUTF8($1, $2 * ($2 > 0))", call.text(0), call.integer(1)));
    table.define(
        "substring, substr, mid",
        2,
        3,
        call ->
            call.size() == 2
                ? call.apply("substringUTF8", call.get(0), call.integer(1))
                : call.apply("substringUTF8", call.get(0), call.integer(1), call.integer(2)));
    table.define("substring_index", 3, 3, MySqlStrings::substringIndex);
    table.define(
        "instr", 2, 2, call -> call.formula("toInt32(positionUTF8($1, $2))", call.searchable(0)));
    table.define(
        "locate",
        2,
        3,
        call ->
            call.size() == 2
                ? call.formula("toInt32(positionUTF8($2, $1))", call.searchable(1))
                : call.strict(
                    "toInt32(($3 > 0) * positionUTF8($2, $1, toUInt64(greatest($3, 1))))",
                    call.searchable(1)[0],
                    call.searchable(1)[1],
                    call.integer(2)));
    table.define("lpad", 2, 3, call -> padded(call, "concat(%s, leftUTF8($1, $2))"));
    table.define("rpad", 2, 3, call -> padded(call, "concat(leftUTF8($1, $2), %s)"));
    table.define(
        "trim both",
        1,
        2,
        call ->
            call.size() == 1
                ? call.formula("trimBoth($1)", call.text(0))
                : call.apply(
                    "trim trailing", call.apply("trim leading", call.texts()), call.get(1)));
    table.define(
        "trim leading", 1, 2, call -> trimmed(call, "ltrim", "'^(?:', regexpQuoteMeta($2), ')+'"));
    table.define(
        "trim trailing", 1, 2, call -> trimmed(call, "rtrim", "'(?:', regexpQuoteMeta($2), ')+$'"));
    table.define("replace", 3, 3, call -> call.formula("replaceAll($1, $2, $3)", call.texts()));
    table.define(
        "repeat", 2, 2, call -> call.formula("repeat($1, $2)", call.text(0), call.integer(1)));
    table.define("space", 1, 1, call -> call.formula("repeat(' ', $1)", call.integer(0)));
    table.define(
        "insert",
        4,
        4,
        call ->
            call.strict(
                "if($2 < 1 OR $2 > lengthUTF8($1), $1, concat(leftUTF8($1, $2 - 1), $4, if($3 < 0 OR $3 > length($1), '', substringUTF8($1, greatest($2 + $3, 1)))))",
                call.text(0),
                call.integer(1),
                call.integer(2),
                call.text(3)));
    table.define(
        "strcmp",
        2,
        2,
        call ->
            call.formula(
                "toInt8(($1 > $2) - ($1 < $2))",
                call.functions()
                    .collations()
                    .comparable(false, call.text(0), call.text(1))
                    .toArray(Scalar[]::new)));
    table.define("find_in_set", 2, 2, MySqlStrings::findInSet);
    table.defineOverNulls(
        "concat_ws",
        2,
        MySqlFunctions.ANY_NUMBER,
        call ->
            call.formula(
                IntStream.rangeClosed(2, call.size())
                    .mapToObj(placeholder -> "ifNull(concat($1, $" + placeholder + "), '')")
                    .collect(
                        Collectors.joining(", ", "substring(concat('', ", "), length($1) + 1)")),
                call.texts()));
    table.defineOverNulls(
        "elt",
        2,
        MySqlFunctions.ANY_NUMBER,
        call -> {
          Scalar[] values = call.texts();
          values[0] = call.integer(0);
          return call.formula(
              "if($1 > 0, arrayElementOrNull(["
                  + Formulas.placeholders(2, call.size())
                  + "], ifNull($1, 1)), NULL)",
              values);
        });
    table.defineOverNulls("field", 2, MySqlFunctions.ANY_NUMBER, MySqlStrings::field);
    table.defineOverNulls(
        "quote",
        1,
        1,
        call ->
            call.formula(
                "ifNull(concat($2, replaceAll(replaceAll(replaceRegexpAll($1, $3, $4), char(0), '\\\\0'), char(26), '\\\\Z'), $2), 'NULL')",
                call.text(0),
                Scalars.string("'"),
                Scalars.string("['\\\\]"),
                Scalars.string("\\\\\\0")));
    table.define("format", 2, 2, MySqlStrings::format);
    table.define("charset", 1, 1, call -> Scalars.string(collation(call).characterSet().sql()));
    table.define("collation", 1, 1, call -> Scalars.string(collation(call).sql()));
    defineEncodings(table);
  }

  private static void defineEncodings(MySqlFunctions table) {
    Map.of(
            "md5", "lower(hex(MD5($1)))",
            "sha, sha1", "lower(hex(SHA1($1)))",
            "crc32", "CRC32($1)",
            "unhex", "if(match($1, '[^0-9A-Fa-f]'), NULL, unhex($1))",
            "to_base64",
                "trimRight(replaceRegexpAll(base64Encode($1), '.{76}', '\\\\0\\n'), '\\n')",
            "from_base64",
                "if(match($1, '^\\\\s*$'), '', nullIf(tryBase64Decode(replaceRegexpAll($1, '\\\\s', '')), ''))",
            "inet_aton", "IPv4StringToNumOrNull($1)")
        .forEach((names, sql) -> table.define(names, 1, 1, call -> call.strict(sql, call.text(0))));
    table.define(
        "sha2",
        2,
        2,
        call -> {
          int bits = call.constantInteger(1, 0, Integer.MAX_VALUE, 0);
          return Set.of(0, 224, 256, 384, 512).contains(bits)
              ? call.formula("lower(hex(SHA" + (bits == 0 ? 256 : bits) + "($1)))", call.text(0))
              : Scalars.none(Types.STRING);
        });
    table.define(
        "inet_ntoa",
        1,
        1,
        call ->
            call.formula(
                "if($1 BETWEEN 0 AND 4294967295, IPv4NumToString(toUInt32($1)), NULL)",
                call.integer(0)));
    table.define(
        "hex",
        1,
        1,
        call ->
            Numbers.isNumber(call.get(0).type())
                ? call.formula("replaceRegexpOne(hex($1), '^0', '')", MySqlNumbers.bits(call, 0))
                : call.formula("hex($1)", call.text(0)));
    table.define(
        "conv",
        3,
        3,
        call -> digits(call, call.constantInteger(1, 2, 36, 0), call.constantInteger(2, 2, 36, 0)));
    table.define("bin", 1, 1, call -> digits(call, 10, 2));
    table.define("oct", 1, 1, call -> digits(call, 10, 8));
    table.defineOverNulls(
        "char",
        1,
        MySqlFunctions.ANY_NUMBER,
        call ->
            call.formula(
                IntStream.rangeClosed(1, call.size())
                    .mapToObj(
                        placeholder -> "ifNull(unhex(hex(toUInt32($" + placeholder + "))), '')")
                    .collect(Collectors.joining(", ", "concat('', ", ")")),
                IntStream.range(0, call.size()).mapToObj(call::integer).toArray(Scalar[]::new)));
  }

  private static Collation collation(MySqlCall call) {
    return Objects.requireNonNullElse(
        call.functions().collations().of(call.get(0)).collation(), Collation.BINARY);
  }

  private static Scalar digits(MySqlCall call, int from, int to) {
    return call.strict("if($1 = '', NULL, conv($1, %d, %d))".formatted(from, to), call.text(0));
  }

  private static Scalar substringIndex(MySqlCall call) {
    String delimiter = call.constantText(1);
    String parts = "splitByString($2, $1)";
    String sql =
        delimiter.isEmpty()
            ? "''"
            : delimiter.getBytes(UTF_8).length == 1
                ? "substringIndex($1, $2, $3)"
                : "arrayStringConcat(if($3 >= 0, arraySlice(%s, 1, $3), arraySlice(%s, greatest($3, -length(%s)))), $2)"
                    .formatted(parts, parts, parts);
    return call.strict(sql, call.text(0), call.text(1), call.integer(2));
  }

  private static Scalar padded(MySqlCall call, String joined) {
    String missing = "greatest($2 - lengthUTF8($1), 0)";
    String padding = "leftUTF8(repeat($3, %s), %s)".formatted(missing, missing);
    return call.strict(
        "if($2 < 0 OR ($3 = '' AND %s > 0), NULL, %s)"
            .formatted(missing, joined.replace("%s", padding)),
        call.text(0),
        call.integer(1),
        call.size() == 2 ? Scalars.string(" ") : call.text(2));
  }

  /** MySQL removes repeats of a whole string, where ClickHouse removes any of its characters. */
  private static Scalar trimmed(MySqlCall call, String ofBlanks, String pattern) {
    return call.size() == 1
        ? call.apply(ofBlanks, call.get(0))
        : call.formula("replaceRegexpOne($1, concat(" + pattern + "), '')", call.texts());
  }

  private static Scalar field(MySqlCall call) {
    List<Scalar> branches = new ArrayList<>();
    for (int index = 1; index < call.size(); index++) {
      branches.add(
          call.functions().comparisons().compare(Kernel.EQUAL, call.get(0), call.get(index)));
      branches.add(Scalars.integer(index));
    }
    branches.add(Scalars.integer(0));
    return Scalars.call(Kernel.CASE, Types.INT64, branches);
  }

  private static Scalar format(MySqlCall call) {
    int scale = Math.max(0, call.constantInteger(1, Integer.MIN_VALUE, 30, 0));
    Scalar text =
        call.strict(
            "trimRight(toDecimalString(round(toDecimal256(toString($1), %d), %d), %d), '.')"
                .formatted(scale + 1, scale, scale),
            call.number(0));
    String grouped =
        "reverse(replaceRegexpAll(reverse(extract($1, '^[^.]*')), '[0-9]{3}', '\\\\0,'))";
    return call.formula(
        "concat(replaceRegexpOne(" + grouped + ", '^(-?),', '\\\\1'), extract($1, '[.].*'))", text);
  }

  /** In a SET, MySQL gives a constant's position among the type's members. */
  private static Scalar findInSet(MySqlCall call) {
    Scalar position =
        call.strict("toInt32(($2 != '') * indexOf(splitByChar(',', $2), $1))", call.searchable(1));
    MySqlType type = MySqlValues.typeOf(call.get(1));
    return type != null
            && type.name() == MySqlType.Name.SET
            && call.get(0) instanceof Scalar.Constant(Value.Bytes label, _)
        ? call.formula(
            "toInt32(($1 > 0) * $2)", position, Scalars.integer(type.member(label.toString()) + 1))
        : position;
  }
}
