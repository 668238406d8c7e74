package dev.weft.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScheduleTest {
  @ParameterizedTest
  @CsvSource({
    "true,  0, 3600,   0,    2024-02-29T10:59:59Z, 2024-02-29T11:00:00Z",
    "true,  0, 3600,   0,    2024-02-29T11:00:00Z, 2024-02-29T12:00:00Z",
    "true,  0, 86400,  7200, 2024-02-29T01:00:00Z, 2024-02-29T02:00:00Z",
    "true,  0, 86400,  7200, 2024-02-29T03:00:00Z, 2024-03-01T02:00:00Z",
    "true,  0, 604800, 0,    2024-02-29T03:00:00Z, 2024-03-04T00:00:00Z",
    "true,  3, 0,      60,   2024-04-01T00:00:30Z, 2024-04-01T00:01:00Z",
    "true,  12, 0,     0,    2024-02-29T03:00:00Z, 2025-01-01T00:00:00Z",
    "false, 0, 90,     0,    2024-02-29T03:00:07Z, 2024-02-29T03:01:37Z",
    "false, 1, 0,      0,    2024-01-31T03:00:00Z, 2024-02-29T03:00:00Z"
  })
  void theNextRefreshFollowsTheLast(
      boolean aligned, long months, long seconds, long offset, Instant last, Instant next) {
    assertThat(
            new Schedule(1, aligned, months, seconds, offset, List.of(), false, 0)
                .dueMillis(last.toEpochMilli()))
        .isEqualTo(next.toEpochMilli());
  }

  @Test
  void theFirstIsDueAtOnceUnlessTheViewStartsEmpty() {
    assertThat(new Schedule(1, false, 0, 60, 0, List.of(), false, 0).dueMillis(0)).isZero();
    assertThat(new Schedule(1, false, 0, 60, 0, List.of(), false, 5_000).dueMillis(0))
        .isEqualTo(65_000);
    assertThat(new Schedule(1, false, 0, 0, 0, List.of(), false, 5_000).dueMillis(0))
        .isEqualTo(Long.MAX_VALUE);
  }
}
