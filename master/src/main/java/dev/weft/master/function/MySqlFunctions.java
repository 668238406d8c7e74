package dev.weft.master.function;

import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.master.logical.Relations;
import dev.weft.master.logical.Scalar;
import dev.weft.master.logical.Scalars;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The functions that ClickHouse knows by the same name as MySQL, but with another meaning. */
final class MySqlFunctions {
  /** MySQL counts characters where ClickHouse counts bytes. */
  private static final Map<String, String> BY_CHARACTERS =
      Map.ofEntries(
          Map.entry("lower", "lowerUTF8"),
          Map.entry("lcase", "lowerUTF8"),
          Map.entry("upper", "upperUTF8"),
          Map.entry("ucase", "upperUTF8"),
          Map.entry("left", "leftUTF8"),
          Map.entry("right", "rightUTF8"),
          Map.entry("reverse", "reverseUTF8"),
          Map.entry("lpad", "leftPadUTF8"),
          Map.entry("rpad", "rightPadUTF8"),
          Map.entry("instr", "positionUTF8"));

  private final Coercions coercions;
  private final EngineCalls engine;

  MySqlFunctions(Coercions coercions, EngineCalls engine) {
    this.coercions = coercions;
    this.engine = engine;
  }

  Optional<Scalar> apply(String written, List<Scalar> arguments) {
    String name = written.toLowerCase(Locale.ROOT);
    if (arguments.isEmpty()) {
      return Optional.empty();
    }
    Scalar first = arguments.getFirst();
    List<Scalar> rest = arguments.subList(1, arguments.size());
    String byCharacters = BY_CHARACTERS.get(name);
    if (byCharacters != null && !(first.type() instanceof Type.Array)) {
      return Optional.of(
          engine.call(
              byCharacters,
              Relations.concatenate(List.of(coercions.cast(first, Types.STRING)), rest)));
    }
    return Optional.ofNullable(
        switch (name + "/" + arguments.size()) {
          case "locate/2" -> engine.call("positionUTF8", rest.getFirst(), first);
          case "locate/3" -> engine.call("positionUTF8", rest.getFirst(), first, rest.getLast());
          case "date/1" -> coercions.cast(coercions.temporal(first), Types.DATE32);
          case "datediff/2" ->
              engine.call(
                  "dateDiff",
                  Scalars.string("day"),
                  coercions.temporal(rest.getFirst()),
                  coercions.temporal(first));
          case "dayofweek/1" -> dayOfWeek(first, 3);
          case "weekday/1" -> dayOfWeek(first, 1);
          default -> null;
        });
  }

  /** ClickHouse's mode 1 counts from Monday as 0, and mode 3 from Sunday as 1. */
  private Scalar dayOfWeek(Scalar date, int mode) {
    return engine.call(
        "toDayOfWeek", coercions.temporal(date), new Scalar.Constant(Value.of(mode), Types.UINT8));
  }
}
