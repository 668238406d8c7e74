package dev.weft.ckbridge.outside;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.weft.block.Field;
import dev.weft.block.type.Type;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns the hits of a search into lines of JSON, each by the mapping of its own index. */
final class Documents {
  /** A column's value in a hit. */
  private interface Getter extends Function<JsonNode, @Nullable JsonNode> {}

  private final Map<String, Map<String, Getter>> byIndex = new HashMap<>();

  /** Throws if a column's values cannot be read from the documents of some index. */
  Documents(Map<String, IndexMapping> mappings, List<Field> columns) {
    mappings.forEach(
        (index, mapping) -> {
          Map<String, Getter> getters = new LinkedHashMap<>();
          columns.forEach(column -> getters.put(column.name(), getter(index, mapping, column)));
          byIndex.put(index, getters);
        });
  }

  private static Getter getter(String index, IndexMapping mapping, Field column) {
    String name = column.name();
    String reason = mapping.whyUnreadable(name).orElse("");
    if (!reason.isEmpty()) {
      throw SearchIndex.failed(
          "The field %s of the index %s %s, so its documents do not have its values"
              .formatted(name, index, reason));
    }
    JsonNode field = mapping.field(name);
    if (name.equals(SearchIndex.ID)) {
      return hit -> hit.get(name);
    }
    if (mapping.isConstant(name)) {
      return _ -> field.get("value");
    }
    if (field.path("type").asText().matches("date(_nanos)?") && holdsTimes(column.type())) {
      SearchDates dates = new SearchDates(name, field);
      return hit -> instants(dates, field(source(hit), name));
    }
    return hit -> field(source(hit), name);
  }

  private static boolean holdsTimes(Type type) {
    return switch (type.bare()) {
      case Type.Date _, Type.Date32 _, Type.DateTime _, Type.DateTime64 _ -> true;
      case Type.Array(Type element) -> holdsTimes(element);
      default -> false;
    };
  }

  private static @Nullable JsonNode instants(SearchDates dates, @Nullable JsonNode value) {
    if (value == null || value.isNull()) {
      return null;
    }
    if (value.isArray()) {
      ArrayNode each = SearchIndex.JSON.createArrayNode();
      value.forEach(item -> each.add(instants(dates, item)));
      return each;
    }
    return new TextNode(dates.read(value).toString());
  }

  private static JsonNode source(JsonNode hit) {
    if (!hit.has("_source")) {
      throw SearchIndex.failed("The index does not keep its documents' _source");
    }
    return hit.path("_source");
  }

  byte[] lines(JsonNode hits) throws IOException {
    ByteArrayOutputStream lines = new ByteArrayOutputStream();
    for (JsonNode hit : hits) {
      String index = hit.path("_index").asText();
      Map<String, Getter> getters =
          index.isEmpty() && byIndex.size() == 1
              ? byIndex.values().iterator().next()
              : byIndex.get(index);
      if (getters == null) {
        throw SearchIndex.failed(
            "The index " + index + " appeared after the mappings were read; run the query again");
      }
      ObjectNode row = SearchIndex.JSON.createObjectNode();
      getters.forEach((name, getter) -> row.set(name, getter.apply(hit)));
      SearchIndex.JSON.writeValue(lines, row);
      lines.write('\n');
    }
    return lines.toByteArray();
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
