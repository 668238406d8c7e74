package dev.weft.block.type;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;

/**
 * The time zone of every time whose type names none. All processes of a cluster have the same one.
 * It is process-wide state because the embedded ClickHouse's zone is, and ClickHouse reads that
 * only once.
 */
public final class ServerZone {
  public static final String UTC = "UTC";

  /** How ClickHouse's name of a fixed offset begins. */
  private static final String FIXED = "Fixed/UTC";

  private static volatile String name = UTC;

  private ServerZone() {}

  /** Call it before the process opens its engine. */
  public static void set(String zone) {
    var _ = named(zone);
    name = zone;
  }

  /** The zone's name, as the time zone database spells it. */
  public static String name() {
    return name;
  }

  /** The zone that a time is shown in. A date has none, so its days are counted as UTC's. */
  public static ZoneId of(Type type) {
    return switch (type) {
      case Type.DateTime(String zone) -> named(zone.isEmpty() ? name : zone);
      case Type.DateTime64(_, String zone) -> named(zone.isEmpty() ? name : zone);
      default -> ZoneOffset.UTC;
    };
  }

  public static boolean isUtc(Type type) {
    return of(type).normalized().equals(ZoneOffset.UTC);
  }

  /** The type of a time in a zone, which may be a fixed offset. */
  public static Type.DateTime64 timeIn(ZoneId zone, int precision) {
    return new Type.DateTime64(
        precision,
        !(zone instanceof ZoneOffset offset)
            ? zone.getId()
            : offset.equals(ZoneOffset.UTC) ? UTC : FIXED + offset.getId() + ":00");
  }

  private static ZoneId named(String zone) {
    try {
      return zone.startsWith(FIXED)
          ? ZoneOffset.of(zone.substring(FIXED.length()))
          : ZoneId.of(zone, ZoneId.SHORT_IDS);
    } catch (DateTimeException _) {
      throw new WeftException(ErrorCode.BAD_ARGUMENTS, "Unknown time zone " + SqlText.string(zone));
    }
  }
}
