package dev.weft.master.attached;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.master.attached.CheckedParts.Part;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Which merged parts need not be read. */
class CheckedPartsTest {
  private static final List<Part> CHECKED =
      List.of(part(1, 1, 1, 10), part(2, 2, 2, 10), part(4, 4, 4, 10));

  private static Part part(long first, long last, long version, long rows) {
    return new Part(
        "all_%d_%d_%d".formatted(first, last, version), 0, "all", first, last, version, rows);
  }

  @Test
  void aMergeOfAllItsBlocksMayLoseRows() {
    assertThat(part(1, 2, 1, 7).isMergedFrom(CHECKED, false)).isTrue();
  }

  @Test
  void aGapTakesAnEqualCountOfRows() {
    assertThat(part(1, 4, 1, 30).isMergedFrom(CHECKED, true)).isTrue();
    assertThat(part(1, 4, 1, 31).isMergedFrom(CHECKED, true)).isFalse();
    assertThat(part(1, 4, 1, 30).isMergedFrom(CHECKED, false)).isFalse();
  }

  @Test
  void aMutationMustBeReadUnlessItsSourcesHadIt() {
    assertThat(part(1, 2, 5, 20).isMergedFrom(CHECKED, true)).isFalse();
    assertThat(part(1, 6, 5, 30).isMergedFrom(List.of(part(1, 4, 5, 20), part(6, 6, 6, 10)), true))
        .isTrue();
  }

  @Test
  void aNewPartOrAnotherOfTheSameNameMustBeRead() {
    assertThat(part(3, 3, 3, 10).isMergedFrom(CHECKED, true)).isFalse();
    assertThat(part(1, 1, 1, 10).isMergedFrom(CHECKED, true)).isFalse();
  }
}
