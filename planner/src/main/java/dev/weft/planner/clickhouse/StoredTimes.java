package dev.weft.planner.clickhouse;

import dev.weft.block.type.ServerZone;
import dev.weft.block.type.Type;
import dev.weft.plan.expression.Kernel;
import dev.weft.plan.settings.Settings;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Keeps the zone of stored times under {@code session_timezone}. ClickHouse's functions read a
 * table's time without a zone in the server's zone, and any other in the session's. A statement
 * above the scan would take both for the latter.
 */
final class StoredTimes {
  private static final Pattern WITHOUT_ZONE = Pattern.compile("DateTime(64\\(\\d\\))?(?![(\\d])");

  private final Set<Variable> columns = new HashSet<>();
  private final boolean zonesDiffer;

  StoredTimes(Settings settings) {
    String zone = settings.changed().getOrDefault("session_timezone", "");
    zonesDiffer = !zone.isEmpty() && !zone.equals(ServerZone.name());
  }

  void note(Variable scanned) {
    if (zonesDiffer && WITHOUT_ZONE.matcher(scanned.type().sql()).find()) {
      columns.add(scanned);
    }
  }

  /**
   * A call over rows that are no longer just a table's. It throws where an argument's zone cannot
   * be told.
   */
  Typed call(QueryTree node, List<Typed> arguments, Function<List<Typed>, Typed> call) {
    boolean sameInAnyZone =
        node.function().matches("isNull|isNotNull|toUnixTimestamp")
            || (Predicates.comparison(node).isPresent()
                && arguments.stream()
                    .map(side -> side.type().bare())
                    .noneMatch(type -> type instanceof Type.Date || type instanceof Type.Date32));
    if (columns.isEmpty()
        || sameInAnyZone
        || arguments.stream().noneMatch(StoredTimes::lacksZone)) {
      return call.apply(arguments);
    }
    Typed zoned =
        call.apply(
            arguments.stream()
                .map(argument -> lacksZone(argument) ? inServerZone(argument) : argument)
                .toList());
    Unsupported.refuseIf(
        node.function().equals("toTypeName"), "toTypeName of a time under session_timezone");
    return WITHOUT_ZONE.matcher(node.typeText()).find()
        ? Typed.call(
            "CAST", node.type(), List.of(zoned, Typed.string(ExactTypes.plain(node.type()).sql())))
        : zoned;
  }

  private static boolean lacksZone(Typed value) {
    return WITHOUT_ZONE.matcher(value.type().sql()).find()
        && !Scalars.variables(value.scalar()).isEmpty();
  }

  private Typed inServerZone(Typed time) {
    Scalar column =
        Scalars.is(time.scalar(), Kernel.COALESCE)
            ? time.scalar().arguments().getFirst()
            : time.scalar();
    Type type = time.type().bare();
    Unsupported.refuseIf(
        !(column instanceof Variable variable && columns.contains(variable))
            || !(type instanceof Type.DateTime || type instanceof Type.DateTime64),
        "Under session_timezone, a function of a time that a join or a grouping has computed");
    Type zoned =
        type instanceof Type.DateTime64(int precision, _)
            ? new Type.DateTime64(precision, ServerZone.name())
            : new Type.DateTime(ServerZone.name());
    return Typed.call(
        "toTimeZone",
        zoned.nullableIf(time.type().allowsNull()),
        List.of(time, Typed.string(ServerZone.name())));
  }
}
