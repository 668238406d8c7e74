package dev.weft.ittests.fuzz;

import org.junit.jupiter.api.Tag;

/** The same with more seeds, which {@code -Dfuzz.times} multiplies. */
@Tag("full")
@Tag("fuzz")
class LongFuzzTest extends FuzzTest {
  @Override
  int times() {
    return Integer.getInteger("fuzz.times", 15);
  }
}
