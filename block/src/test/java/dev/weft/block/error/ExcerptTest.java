package dev.weft.block.error;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExcerptTest {
  @ParameterizedTest
  @CsvSource({"abcdef, abcdef", "abcdefg, abc...", "a😀bcde, a😀...", "ab😀cde, ab..."})
  void endsBetweenCharacters(String text, String excerpt) {
    assertThat(Excerpt.of(text, 6)).isEqualTo(excerpt);
  }
}
