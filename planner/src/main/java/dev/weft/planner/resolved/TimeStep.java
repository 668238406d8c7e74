package dev.weft.planner.resolved;

import dev.weft.plan.expression.Kernel;
import java.util.Arrays;
import java.util.Optional;

/** A unit of an interval: so many seconds, days or months, or a fraction of a second. */
public enum TimeStep {
  NANOSECOND(9),
  MICROSECOND(6),
  MILLISECOND(3),
  SECOND(Kernel.ADD_SECONDS, 1),
  MINUTE(Kernel.ADD_SECONDS, 60),
  HOUR(Kernel.ADD_SECONDS, 3600),
  DAY(Kernel.ADD_DAYS, 1),
  WEEK(Kernel.ADD_DAYS, 7),
  MONTH(Kernel.ADD_MONTHS, 1),
  QUARTER(Kernel.ADD_MONTHS, 3),
  YEAR(Kernel.ADD_MONTHS, 12);

  private final Kernel adder;
  private final int multiple;
  private final int digits;

  TimeStep(Kernel adder, int multiple) {
    this.adder = adder;
    this.multiple = multiple;
    this.digits = 0;
  }

  TimeStep(int digits) {
    this.adder = Kernel.ADD_SECONDS;
    this.multiple = 1;
    this.digits = digits;
  }

  /** From its name, singular or plural, or ODBC's. */
  public static Optional<TimeStep> named(String name) {
    String word = name.replaceFirst("(?i)^SQL_TSI_", "");
    return Arrays.stream(values())
        .filter(
            unit -> word.equalsIgnoreCase(unit.name()) || word.equalsIgnoreCase(unit.name() + "S"))
        .findFirst();
  }

  public Kernel adder() {
    return adder;
  }

  public int multiple() {
    return multiple;
  }

  /** The digits after the point that this unit takes in seconds. */
  public int digits() {
    return digits;
  }
}
