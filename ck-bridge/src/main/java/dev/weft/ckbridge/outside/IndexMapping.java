package dev.weft.ckbridge.outside;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Splitter;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the mapping of one Elasticsearch index says of its fields. */
final class IndexMapping {
  private final Map<String, JsonNode> fields = new LinkedHashMap<>();

  /** Why a field has values in the index that its documents' {@code _source} lacks. */
  private final Map<String, String> derived = new HashMap<>();

  private final JsonNode source;

  IndexMapping(JsonNode mappings) {
    // Before version 7, the mapping stands under the name of a document type.
    JsonNode root =
        mappings.has("properties")
            ? mappings
            : mappings
                .valueStream()
                .filter(type -> type.has("properties"))
                .findFirst()
                .orElse(mappings);
    source = root.path("_source");
    collect("", root);
    for (String section : new String[] {"runtime", "derived"}) {
      root.path(section)
          .fieldNames()
          .forEachRemaining(name -> derived.put(name, "is computed at each search"));
    }
  }

  private void collect(String prefix, JsonNode parent) {
    for (Map.Entry<String, JsonNode> entry : parent.path("properties").properties()) {
      String path = prefix + entry.getKey();
      JsonNode field = entry.getValue();
      String type = field.path("type").asText("object");
      if (type.equals("object")) {
        collect(path + ".", field);
        continue;
      }
      fields.put(path, field);
      if (type.equals("alias")) {
        derived.put(path, "is an alias of " + field.path("path").asText());
      } else if (field.has("script")) {
        derived.put(path, "is computed by a script");
      }
      texts(field.path("copy_to"))
          .forEach(target -> derived.put(target, "is filled by copy_to from " + path));
      field
          .path("fields")
          .fieldNames()
          .forEachRemaining(name -> derived.put(path + "." + name, "is a multi-field of " + path));
    }
  }

  /** The fields by their paths, in the mapping's order. */
  Map<String, JsonNode> fields() {
    return fields;
  }

  JsonNode field(String path) {
    return fields.getOrDefault(path, MissingNode.getInstance());
  }

  boolean isConstant(String path) {
    return field(path).path("type").asText().equals("constant_keyword");
  }

  /** The reason why a field's values cannot be read from {@code _source}; empty if they can. */
  Optional<String> whyUnreadable(String path) {
    if (path.equals(SearchIndex.ID) || isConstant(path)) {
      return Optional.empty();
    }
    JsonNode includes = source.path("includes");
    boolean kept =
        source.path("enabled").asBoolean(true)
            && !covers(source.path("excludes"), path)
            && (texts(includes).findAny().isEmpty() || covers(includes, path));
    return kept ? Optional.ofNullable(derived.get(path)) : Optional.of("is left out of _source");
  }

  /** A pattern that names an object covers the fields inside it. */
  private static boolean covers(JsonNode patterns, String path) {
    return texts(patterns)
        .map(
            pattern ->
                Splitter.on('*')
                    .splitToStream(pattern)
                    .map(Pattern::quote)
                    .collect(Collectors.joining(".*", "", "(\\..*)?")))
        .anyMatch(path::matches);
  }

  private static Stream<String> texts(JsonNode oneOrMany) {
    return (oneOrMany.isTextual() ? Stream.of(oneOrMany) : oneOrMany.valueStream())
        .map(JsonNode::asText);
  }
}
