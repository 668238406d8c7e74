package dev.weft.initiator.watch;

import dev.weft.block.type.SqlText;
import dev.weft.plan.message.QueryProfile;
import dev.weft.plan.message.WatchRequest;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The order and the filter of a search, as SQL for the history and as code for the statements that
 * are at hand.
 */
record StatementOrder(WatchRequest.Search search) implements Comparator<QueryProfile> {
  private static final Comparator<WatchRequest.Place> ASCENDING =
      Comparator.comparingLong(WatchRequest.Place::key)
          .thenComparingLong(WatchRequest.Place::startMillis)
          .thenComparing(WatchRequest.Place::id);

  WatchRequest.Place place(QueryProfile query) {
    long key =
        switch (search.order()) {
          case STARTED -> query.startMillis();
          case TIME -> query.nanos() / 1_000;
          case SCANNED -> query.totals().scannedRows();
          case SHUFFLED -> query.totals().shuffledBytes();
          case MEMORY -> query.totals().peakBytes();
        };
    return new WatchRequest.Place(key, query.startMillis(), query.id());
  }

  @Override
  public int compare(QueryProfile one, QueryProfile other) {
    return search.ascending()
        ? ASCENDING.compare(place(one), place(other))
        : ASCENDING.compare(place(other), place(one));
  }

  boolean matches(QueryProfile query) {
    return Stream.of(
            query.sql(),
            query.user(),
            query.id(),
            query.node(),
            query.state().name(),
            query.error())
        .anyMatch(
            text -> text.toLowerCase(Locale.ROOT).contains(search.text().toLowerCase(Locale.ROOT)));
  }

  String matchesSql() {
    return search.text().isEmpty()
        ? "1"
        : Stream.of("query", "user", "query_id", "node", "state", "error")
            .map(
                column ->
                    "positionCaseInsensitiveUTF8(%s, %s) > 0"
                        .formatted(column, SqlText.string(search.text())))
            .collect(Collectors.joining(" OR ", "(", ")"));
  }

  /** The clauses that follow a WHERE's other conditions, and cut out the page. */
  String pageSql() {
    String key =
        switch (search.order()) {
          case STARTED -> "toUnixTimestamp64Milli(started)";
          case TIME -> "toInt64(seconds * 1000000)";
          case SCANNED -> "ifNull(scanned_rows, -1)";
          case SHUFFLED -> "ifNull(shuffled_bytes, -1)";
          case MEMORY -> "ifNull(memory_bytes, -1)";
        };
    WatchRequest.Place after = search.after();
    String following =
        after == null
            ? ""
            : " AND (%s, toUnixTimestamp64Milli(started), query_id) %s (%s, %s, %s)"
                .formatted(
                    key,
                    search.ascending() ? ">" : "<",
                    after.key(),
                    after.startMillis(),
                    SqlText.string(after.id()));
    // The table is sorted by the start, so that order reads only one end of it.
    List<String> keys =
        search.order() == WatchRequest.Order.STARTED
            ? List.of("started", "query_id")
            : List.of(key, "started", "query_id");
    return following
        + keys.stream()
            .map(each -> each + (search.ascending() ? "" : " DESC"))
            .collect(Collectors.joining(", ", " ORDER BY ", " LIMIT " + search.most()));
  }
}
