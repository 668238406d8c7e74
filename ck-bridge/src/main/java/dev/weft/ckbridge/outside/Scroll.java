package dev.weft.ckbridge.outside;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weft.block.Field;
import dev.weft.block.error.WeftException;
import dev.weft.plan.outside.SourceFilter;
import dev.weft.plan.outside.SourceRead;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One slice of an Elasticsearch scroll, as lines of JSON. */
final class Scroll extends InputStream {
  private static final int PAGE = 5_000;
  private static final String KEPT = "5m";
  private static final Set<String> INTEGERS = Set.of("long", "integer", "short", "byte");

  /** Mapping options that make a field's indexed values differ from those in {@code _source}. */
  private static final List<String> UNFAITHFUL =
      List.of("index", "ignore_above", "format", "script", "normalizer");

  private final SearchIndex index;
  private final Documents documents;
  private final Map<String, Object> search = new HashMap<>();
  private InputStream page = InputStream.nullInputStream();
  private volatile String id = "";

  /** The documents that are still to come, where the server has counted them. */
  private @Nullable Long missing;

  private boolean ended;

  /** {@code columns} are those that the read wants. It blocks. */
  Scroll(SourceRead read, List<Field> columns, int slice, int slices) {
    index = new SearchIndex(read.source());
    Map<String, IndexMapping> mappings = index.mappings();
    documents = new Documents(mappings, columns);
    search.put("size", PAGE);
    search.put("sort", List.of("_doc"));
    search.put("track_total_hits", true);
    search.put("_source", read.wanted().isEmpty() ? false : read.wanted());
    search.put("query", Map.of("bool", Map.of("filter", filters(read, mappings.values()))));
    if (slices > 1) {
      search.put("slice", Map.of("id", slice, "max", slices));
    }
  }

  @Override
  public int read() throws IOException {
    return hasMore() ? page.read() : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    return hasMore() ? page.read(target, offset, length) : -1;
  }

  private boolean hasMore() throws IOException {
    while (page.available() == 0 && !ended) {
      page = new ByteArrayInputStream(documents.lines(nextHits()));
    }
    return page.available() > 0;
  }

  private JsonNode nextHits() {
    boolean first = id.isEmpty();
    JsonNode answer =
        first
            ? index.send(
                "POST",
                index.path("_search?allow_partial_search_results=false&scroll=" + KEPT),
                search)
            : index.send("POST", "_search/scroll", Map.of("scroll", KEPT, "scroll_id", id));
    id = answer.path("_scroll_id").asText(id);
    requireWhole(answer);
    // Before version 7 the total is a number.
    JsonNode total = answer.at("/hits/total");
    JsonNode count = total.isObject() ? total.path("value") : total;
    if (first && count.isNumber() && total.path("relation").asText("eq").equals("eq")) {
      missing = count.asLong();
    }
    JsonNode hits = answer.at("/hits/hits");
    missing = missing == null ? null : missing - hits.size();
    ended = hits.isEmpty() || id.isEmpty() || Objects.equals(missing, 0L);
    if (ended && (missing == null ? !hits.isEmpty() : missing > 0)) {
      throw partial("it ended early");
    }
    return hits;
  }

  private static void requireWhole(JsonNode answer) {
    JsonNode shards = answer.path("_shards");
    JsonNode clusters = answer.path("_clusters");
    if (answer.path("timed_out").asBoolean()) {
      throw partial("it timed out");
    }
    // A shard without a running copy counts in the total, and need not count as failed.
    if (shards.path("failed").asInt() > 0 || lacksSome(shards)) {
      throw partial("a shard failed or is not available");
    }
    if (clusters.path("skipped").asInt() > 0 || lacksSome(clusters)) {
      throw partial("a remote cluster was skipped or failed");
    }
  }

  private static boolean lacksSome(JsonNode counts) {
    return counts.path("successful").asInt(Integer.MAX_VALUE) < counts.path("total").asInt();
  }

  private static WeftException partial(String cause) {
    return SearchIndex.failed("The search gave only some of its documents: " + cause);
  }

  @Override
  public void close() {
    try {
      if (!id.isEmpty()) {
        index.send("DELETE", "_search/scroll", Map.of("scroll_id", id));
      }
    } catch (WeftException _) {
      // The server drops it by itself after a while.
    }
  }

  private static List<Object> filters(SourceRead read, Collection<IndexMapping> mappings) {
    return read.filters().stream()
        .filter(
            filter ->
                mappings.stream()
                    .allMatch(mapping -> meansTheSame(filter, mapping.field(filter.column()))))
        .map(Scroll::query)
        .toList();
  }

  /**
   * A document also passes if nothing is indexed for the field. Its source may still have a value:
   * one above {@code index.mapping.ignore_above}, or one from before the field was mapped.
   */
  private static Object query(SourceFilter filter) {
    String field = filter.column();
    Object test =
        switch (filter.test()) {
          case AMONG -> Map.of("terms", Map.of(field, filter.values()));
          case AT_LEAST ->
              Map.of("range", Map.of(field, Map.of("gte", filter.values().getFirst())));
          case AT_MOST -> Map.of("range", Map.of(field, Map.of("lte", filter.values().getFirst())));
        };
    Object unindexed = Map.of("bool", Map.of("must_not", Map.of("exists", Map.of("field", field))));
    return Map.of("bool", Map.of("should", List.of(test, unindexed), "minimum_should_match", 1));
  }

  /**
   * Whether a filter can be pushed down with the same meaning. It never can for a field of the type
   * text, which is searched by its words.
   */
  private static boolean meansTheSame(SourceFilter filter, JsonNode mapping) {
    String type = mapping.path("type").asText();
    return UNFAITHFUL.stream().noneMatch(mapping::has)
        && switch (filter.kind()) {
          // The server refuses a value that the field cannot hold.
          case INTEGER ->
              INTEGERS.contains(type)
                  && filter.values().stream()
                      .allMatch(
                          value ->
                              new BigInteger(value).bitLength()
                                  < (type.equals("long") ? Long.SIZE : Integer.SIZE));
          case TEXT -> type.equals("keyword");
          case DAY -> type.equals("date") || type.equals("date_nanos");
        };
  }
}
