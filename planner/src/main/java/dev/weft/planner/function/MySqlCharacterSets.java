package dev.weft.planner.function;

import com.google.common.base.Ascii;
import dev.weft.block.collation.CharacterSet;
import dev.weft.block.collation.Collation;
import dev.weft.block.type.Type;
import dev.weft.planner.logical.Declared;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * All text is stored as UTF-8. This gives the functions that count characters or read bytes the
 * character set that MySQL would hold it in.
 */
final class MySqlCharacterSets {
  private static final Pattern OF_CHARACTERS =
      Pattern.compile(
          "left|right|substr(ing)?|mid|reverse|char(acter)?_length|instr|locate|[lr]pad|insert");
  private static final Pattern OF_CASE = Pattern.compile("lower|lcase|upper|ucase");
  private static final Pattern OF_BYTES =
      Pattern.compile("(octet_|bit_)?length|hex|md5|sha[12]?|crc32|to_base64|ascii|ord");
  private static final Pattern GIVING_BYTES = Pattern.compile("unhex|from_base64");

  /** Their text is made anew, whatever that of their arguments. */
  private static final Pattern GIVING_NEW_TEXT =
      Pattern.compile(
          "hex|md5|sha[12]?|to_base64|conv|bin|oct|date_format|time_format|dayname|monthname|from_unixtime|format|json_type");

  private MySqlCharacterSets() {}

  static Scalar call(
      String written,
      List<Scalar> arguments,
      Collations collations,
      EngineCalls engine,
      Function<List<Scalar>, Scalar> meaning) {
    String name = Ascii.toLowerCase(written);
    Declared merged =
        collations
            .ofAny(
                arguments.stream().filter(argument -> Coercions.isText(argument.type())).toList())
            .changed();
    Collation collation = merged.collation();
    if (collation == Collation.BINARY && OF_CASE.matcher(name).matches() && arguments.size() == 1) {
      return arguments.getFirst();
    }
    if (collation == Collation.BINARY && OF_CHARACTERS.matcher(name).matches()) {
      Scalar result =
          meaning.apply(converted(arguments, "ISO-8859-1", "UTF-8", collations, engine));
      return collations.declaring(
          converted(List.of(result), "UTF-8", "ISO-8859-1", collations, engine).getFirst(), merged);
    }
    boolean latin =
        collation != null
            && collation.characterSet() == CharacterSet.LATIN1
            && OF_BYTES.matcher(name).matches();
    Scalar result =
        meaning.apply(
            latin ? converted(arguments, "UTF-8", "cp1252", collations, engine) : arguments);
    if (!(result.type() instanceof Type.Text) || Scalars.isNull(result)) {
      return result;
    }
    return GIVING_BYTES.matcher(name).matches()
        ? collations.declaring(result, Declared.text(Collation.BINARY, Declared.OF_LITERAL))
        : GIVING_NEW_TEXT.matcher(name).matches() && collation != Collation.OF_STRING
            ? collations.declaring(result, collations.literal())
            : result;
  }

  /** Read as binary, a character of latin1 is one byte, which it is not in storage. */
  static Scalar recoded(Scalar text, Collation wanted, Collations collations, EngineCalls engine) {
    Collation had = collations.of(text).collation();
    return wanted == Collation.BINARY && had != null && had.characterSet() == CharacterSet.LATIN1
        ? converted(List.of(text), "UTF-8", "cp1252", collations, engine).getFirst()
        : text;
  }

  private static List<Scalar> converted(
      List<Scalar> values, String from, String to, Collations collations, EngineCalls engine) {
    return values.stream()
        .map(
            value ->
                value.type() instanceof Type.Text || value.type() instanceof Type.FixedString
                    ? collations.declaring(
                        engine.formula(
                            "convert",
                            "convertCharset(concat($1, ''), '" + from + "', '" + to + "')",
                            value),
                        Declared.BYTES)
                    : value)
        .toList();
  }
}
