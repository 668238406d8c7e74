package dev.weft.planner.function;

import com.google.common.base.Splitter;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/** MySQL's functions by name. In its dialect, none of its names gets ClickHouse's meaning. */
final class MySqlFunctions {
  static final int ANY_NUMBER = Integer.MAX_VALUE;

  /** MySQL's functions that Weft lacks. */
  private static final Pattern UNSUPPORTED =
      Pattern.compile(
          """
      aes_\\w+ | benchmark | bin_to_uuid | coercibility | compress | current_role | decode | encode
      | encrypt | export_set | extractvalue | format_bytes | format_pico_time | get_format
      | get_lock | inet6_\\w+ | is_ipv\\w+ | is_uuid | json_\\w+ | load_file | make_set
      | natural_sort_key | password | point | polygon | random_bytes | release_lock | sleep | soundex
      | st_\\w+ | to_char | uncompress\\w* | updatexml | uuid_short | uuid_to_bin | weight_string
      """,
          Pattern.COMMENTS);

  /** With an array first, these are ClickHouse's. */
  private static final Set<String> ALSO_OF_ARRAYS = Set.of("reverse", "repeat");

  private record Definition(
      int least, int most, boolean strict, Function<MySqlCall, Scalar> meaning) {}

  private static final MySqlFunctions ALL = new MySqlFunctions();

  private final Map<String, Definition> definitions = new HashMap<>();

  private MySqlFunctions() {
    MySqlDates.define(this);
    MySqlTimes.define(this);
    MySqlStrings.define(this);
    MySqlPatterns.define(this);
    MySqlNumbers.define(this);
    MySqlJson.define(this);
  }

  /** Defines a strict function: NULL if any argument is. Its names are separated by commas. */
  void define(String names, int least, int most, Function<MySqlCall, Scalar> meaning) {
    put(names, new Definition(least, most, true, meaning));
  }

  void defineOverNulls(String names, int least, int most, Function<MySqlCall, Scalar> meaning) {
    put(names, new Definition(least, most, false, meaning));
  }

  /** Empty for a function that both dialects share, or that only ClickHouse has. */
  static Optional<Scalar> apply(
      String written, List<Scalar> arguments, ScalarFunctions functions, MySqlCoercions coercions) {
    String name = written.toLowerCase(Locale.ROOT);
    Definition definition = ALL.definitions.get(name);
    if (definition == null) {
      if (UNSUPPORTED.matcher(name).matches()) {
        throw new WeftException(
            ErrorCode.NOT_IMPLEMENTED,
            "MySQL's function " + written + " is not supported under use_mpp_engine = 1");
      }
      return Optional.empty();
    }
    boolean onlyInClickHouse =
        (written.equals("dateDiff") && arguments.size() > 2)
            || (ALSO_OF_ARRAYS.contains(name)
                && !arguments.isEmpty()
                && arguments.getFirst().type() instanceof Type.Array);
    if (onlyInClickHouse) {
      return Optional.empty();
    }
    ScalarFunctions.checkArity(written, arguments.size(), definition.least(), definition.most());
    return Optional.of(
        definition.strict()
                && arguments.stream()
                    .anyMatch(
                        value -> Scalars.isNull(value) || value.type() instanceof Type.Nothing)
            ? Scalars.none(Types.NOTHING)
            : definition.meaning().apply(new MySqlCall(name, arguments, functions, coercions)));
  }

  static boolean defines(String name) {
    return ALL.definitions.containsKey(name.toLowerCase(Locale.ROOT));
  }

  private void put(String names, Definition definition) {
    Splitter.on(", ").split(names).forEach(name -> definitions.put(name, definition));
  }
}
