package dev.weft.catalog.store;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.weft.block.type.Type;
import dev.weft.block.type.TypeParser;
import dev.weft.catalog.Distribution;
import java.io.IOException;

/**
 * The JSON that is kept in ZooKeeper. Unlike a message it outlives a release, so it names no class,
 * and a type is ClickHouse's text for it.
 */
final class StoredJson {
  private static final ObjectMapper MAPPER =
      new ObjectMapper()
          .addMixIn(Distribution.class, DistributionNames.class)
          .registerModule(
              new SimpleModule()
                  .addSerializer(Type.class, new TypeWriter())
                  .addDeserializer(Type.class, new TypeReader()));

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

  private static final class TypeWriter extends JsonSerializer<Type> {
    @Override
    public void serialize(Type type, JsonGenerator json, SerializerProvider provider)
        throws IOException {
      json.writeString(type.sql());
    }
  }

  private static final class TypeReader extends JsonDeserializer<Type> {
    @Override
    public Type deserialize(JsonParser json, DeserializationContext context) throws IOException {
      return TypeParser.parse(json.getText());
    }
  }
}
