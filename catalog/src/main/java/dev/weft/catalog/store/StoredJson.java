package dev.weft.catalog.store;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.plan.codec.TypesAsSql;
import java.io.IOException;

/**
 * The JSON that is kept in ZooKeeper. Unlike a message it outlives a release, so it names no class,
 * and a type is ClickHouse's text for it.
 */
final class StoredJson {
  private static final ObjectMapper MAPPER =
      new ObjectMapper()
          // A method such as isCsv() is no part of the format.
          .setVisibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE)
          .addMixIn(Distribution.class, DistributionNames.class)
          .addMixIn(Table.class, StoredTable.Conversion.class)
          .registerModule(TypesAsSql.module());

  private StoredJson() {}

  static byte[] write(Object value) throws IOException {
    return MAPPER.writeValueAsBytes(value);
  }

  static <T> T read(byte[] json, Class<T> kind) throws IOException {
    return MAPPER.readValue(json, kind);
  }

  /** The one field that every format, past or future, has. */
  static int format(byte[] json) throws IOException {
    return MAPPER.readTree(json).path("format").asInt();
  }

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
  @JsonSubTypes({
    @JsonSubTypes.Type(value = Distribution.Hash.class, name = "hash"),
    @JsonSubTypes.Type(value = Distribution.Random.class, name = "random"),
    @JsonSubTypes.Type(value = Distribution.Broadcast.class, name = "broadcast"),
    @JsonSubTypes.Type(value = Distribution.Sharded.class, name = "sharded"),
    @JsonSubTypes.Type(value = Distribution.Local.class, name = "local"),
    @JsonSubTypes.Type(value = Distribution.Outside.class, name = "outside")
  })
  private interface DistributionNames {}
}
