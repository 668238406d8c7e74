package dev.weft.planner.resolved;

import dev.weft.plan.expression.Kernel;
import java.util.Arrays;
import java.util.Optional;

/** A unit of an interval: so many seconds, days or months. */
public enum TimeStep {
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

  TimeStep(Kernel adder, int multiple) {
    this.adder = adder;
    this.multiple = multiple;
  }

  /** From its name, singular or plural. */
  public static Optional<TimeStep> named(String word) {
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
}
