package dev.weft.ckbridge.outside;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import dev.weft.block.WeftException;
import dev.weft.plan.outside.SourceFilter;
import dev.weft.plan.outside.SourceRead;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One slice of a search, as lines of JSON for ClickHouse to parse. */
final class Scroll {
  private static final int PAGE = 5_000;
  private static final String KEPT = "5m";
  private static final Set<String> INTEGERS = Set.of("long", "integer", "short", "byte");

  /** Any of these makes a field's index differ from what its documents say. */
  private static final List<String> UNFAITHFUL =
      List.of("index", "ignore_above", "format", "script", "normalizer");

  private final SearchIndex index;
  private final SourceRead read;

  Scroll(SourceRead read) {
    this.index = new SearchIndex(read.source());
    this.read = read;
  }

  /** Gives each page to a writer, until that wants no more. */
  void run(int slice, int slices, Predicate<ByteBuffer> writer) throws IOException {
    Map<String, Object> search =
        new HashMap<>(
            Map.of(
                "size",
                PAGE,
                "sort",
                List.of("_doc"),
                "track_total_hits",
                true,
                "_source",
                read.wanted().isEmpty() ? false : read.wanted(),
                "query",
                Map.of("bool", Map.of("filter", filters()))));
    if (slices > 1) {
      search.put("slice", Map.of("id", slice, "max", slices));
    }
    JsonNode page =
        index.send(
            "POST",
            index.path("_search?allow_partial_search_results=false&scroll=" + KEPT),
            search);
    long missing = page.at("/hits/total/value").asLong();
    try {
      while (true) {
        JsonNode hits = page.at("/hits/hits");
        if (page.path("timed_out").asBoolean()
            || page.at("/_shards/failed").asInt() > 0
            || (hits.isEmpty() && missing > 0)) {
          throw SearchIndex.failed("The search gave only some of its documents");
        }
        missing -= hits.size();
        if (!writer.test(lines(hits)) || missing <= 0) {
          return;
        }
        page =
            index.send(
                "POST",
                "_search/scroll",
                Map.of("scroll", KEPT, "scroll_id", page.path("_scroll_id").asText()));
      }
    } finally {
      release(page.path("_scroll_id").asText());
    }
  }

  private void release(String id) {
    try {
      index.send("DELETE", "_search/scroll", Map.of("scroll_id", id));
    } catch (WeftException _) {
      // The server drops it by itself after a while.
    }
  }

  private List<Object> filters() {
    ListMultimap<String, JsonNode> mappings =
        read.filters().isEmpty() ? ImmutableListMultimap.of() : index.mappings();
    return read.filters().stream()
        .filter(
            filter ->
                mappings.containsKey(filter.column())
                    && mappings.get(filter.column()).stream()
                        .allMatch(mapping -> meansTheSame(filter, mapping)))
        .<Object>map(
            filter ->
                filter.test() == SourceFilter.Test.AMONG
                    ? Map.of("terms", Map.of(filter.column(), filter.values()))
                    : Map.of(
                        "range",
                        Map.of(
                            filter.column(),
                            Map.of(
                                filter.test() == SourceFilter.Test.AT_LEAST ? "gte" : "lte",
                                filter.values().getFirst()))))
        .toList();
  }

  /** A field of the type text is searched by its words, so no test of it is passed on. */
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
          case DAY -> type.equals("date");
        };
  }

  private ByteBuffer lines(JsonNode hits) throws IOException {
    ByteArrayOutputStream lines = new ByteArrayOutputStream();
    for (JsonNode hit : hits) {
      ObjectNode row = SearchIndex.JSON.createObjectNode();
      for (String column : read.wanted()) {
        if (!hit.has("_source") && !column.equals(SearchIndex.ID)) {
          throw SearchIndex.failed("The index does not keep its documents' _source");
        }
        row.set(
            column,
            column.equals(SearchIndex.ID) ? hit.path(column) : field(hit.path("_source"), column));
      }
      SearchIndex.JSON.writeValue(lines, row);
      lines.write('\n');
    }
    return ByteBuffer.wrap(lines.toByteArray());
  }

  /** A document may have a path as one name with dots, or as objects within objects. */
  private static @Nullable JsonNode field(JsonNode object, String path) {
    if (object.isArray()) {
      ArrayNode each = SearchIndex.JSON.createArrayNode();
      object.forEach(item -> each.add(field(item, path)));
      return each;
    }
    for (int dot = path.indexOf('.');
        dot > 0 && !object.has(path);
        dot = path.indexOf('.', dot + 1)) {
      JsonNode inner =
          object.has(path.substring(0, dot))
              ? field(object.path(path.substring(0, dot)), path.substring(dot + 1))
              : null;
      if (inner != null) {
        return inner;
      }
    }
    return object.get(path);
  }
}
