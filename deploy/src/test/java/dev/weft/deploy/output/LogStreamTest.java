package dev.weft.deploy.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogStreamTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      Cannot open weft_buckets.t138_0: broken        | Cannot open shop.$orders (bucket 0): broken
      Table `weft_buckets`.`t138_12` is read-only    | Table shop.$orders (bucket 12) is read-only
      The buckets t138_* are kept                    | The buckets shop.$orders are kept
      The buckets t139_* belong to no table          | The buckets t139_* belong to no table
      No file /data/weft_buckets/t138_0/all_1_1_0    | No file /data/weft_buckets/t138_0/all_1_1_0
      Query 't138_0' of part138_0                    | Query 't138_0' of part138_0
      """)
  void aBucketIsNamedByItsTable(String line, String logged) {
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    new LogStream(log, id -> Optional.of("shop.$orders").filter(_ -> id == 138)).println(line);
    assertThat(log.toString(UTF_8)).isEqualTo(logged + "\n");
  }
}
