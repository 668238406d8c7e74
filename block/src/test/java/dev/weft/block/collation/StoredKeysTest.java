package dev.weft.block.collation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A row's bucket is a hash of its text's key, so a key that changes strands stored rows. */
class StoredKeysTest {
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
      UTF8MB4_GENERAL_CI, 6939a426
      UTF8MB4_BIN, c8d00ee8
      UTF8MB4_UNICODE_CI, 63641e4c
      UTF8MB4_UNICODE_520_CI, e763a6da
      UTF8MB4_0900_AI_CI, f13e4b11
      UTF8MB4_0900_AS_CI, 16a76930
      UTF8MB4_0900_AS_CS, 950b32a3
      LATIN1_SWEDISH_CI, 5f06d54c
      """)
  void keysStayAsTheyWereStored(Collation collation, String digest) {
    String text =
        IntStream.range(0, 0x20000)
            .filter(point -> Character.getType(point) != Character.SURROGATE)
            .mapToObj(Character::toString)
            .collect(Collectors.joining("", "", " a  "));
    assertThat(Hashing.crc32c().hashBytes(collation.key(text.getBytes(UTF_8)))).hasToString(digest);
  }
}
