package dev.weft.plan.codec;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.weft.block.type.Type;
import dev.weft.block.type.TypeParser;
import java.io.IOException;

/** Has Jackson write a type as ClickHouse spells it. The stored catalog depends on this too. */
public final class TypesAsSql {
  private static final String OPAQUE = "!";
  private static final String NULLABLE_OPAQUE = "?";

  private TypesAsSql() {}

  public static SimpleModule module() {
    return new SimpleModule()
        .addSerializer(Type.class, new TypeWriter())
        .addDeserializer(Type.class, new TypeReader());
  }

  private static final class TypeWriter extends JsonSerializer<Type> {
    @Override
    public void serialize(Type type, JsonGenerator json, SerializerProvider provider)
        throws IOException {
      // A planner may make a type opaque that the parser would not.
      boolean marked =
          type.bare() instanceof Type.Opaque(String declaration)
              && !TypeParser.parse(declaration).equals(type.bare());
      json.writeString(
          !marked
              ? type.sql()
              : (type.allowsNull() ? NULLABLE_OPAQUE : OPAQUE) + type.bare().sql());
    }
  }

  private static final class TypeReader extends JsonDeserializer<Type> {
    @Override
    public Type deserialize(JsonParser json, DeserializationContext context) throws IOException {
      String text = json.getText();
      if (text.startsWith(OPAQUE) || text.startsWith(NULLABLE_OPAQUE)) {
        return new Type.Opaque(text.substring(1)).nullableIf(text.startsWith(NULLABLE_OPAQUE));
      }
      return TypeParser.parse(text);
    }
  }
}
