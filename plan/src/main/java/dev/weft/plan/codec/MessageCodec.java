package dev.weft.plan.codec;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.TSFBuilder;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.AnnotatedMethod;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.fasterxml.jackson.dataformat.smile.SmileFactory;
import com.fasterxml.jackson.dataformat.smile.SmileGenerator;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.plan.physical.PhysicalPlan;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Records as JSON, with no annotations. A record is its components by name. One that belongs to a
 * sealed interface also has an {@code "@"} with its class's name, less the package: {@code
 * "Distribution.Hash"}. A component declared as a {@link Type} is its SQL text. The catalog is
 * stored this way, so renaming one of its records or their components changes the stored format.
 *
 * <p>Reading and writing recurse, so the deepest plans need a stack of {@link Pools#STACK_BYTES}.
 */
public final class MessageCodec {

  private static final int MOST_DEPTH = 20_000;
  private static final ObjectMapper TEXT = mapper(JsonFactory.builder());
  private static final ObjectMapper WHOLE_PLANS = smile();
  private static final ObjectMapper BINARY =
      smile()
          .registerModule(
              new PackedPlans(
                  plan -> write(WHOLE_PLANS, plan),
                  bytes -> read(WHOLE_PLANS, bytes, PhysicalPlan.class)));

  private MessageCodec() {}

  /** As text, for what is stored. */
  public static byte[] encode(Object message) {
    return write(TEXT, message);
  }

  /** Reads what {@link #encode} wrote, given its class or a sealed interface above that. */
  public static <T> T decode(byte[] json, Class<T> type) {
    return read(TEXT, ByteBuffer.wrap(json), type);
  }

  /** As Smile, JSON's binary form, for what is sent: bytes stay raw, and names are not repeated. */
  public static byte[] pack(Object message) {
    return write(BINARY, message);
  }

  /** Reads what {@link #pack} wrote, from the remaining bytes of a heap buffer. */
  public static <T> T unpack(ByteBuffer packed, Class<T> type) {
    return read(BINARY, packed, type);
  }

  private static byte[] write(ObjectMapper mapper, Object message) {
    try {
      return mapper.writeValueAsBytes(message);
    } catch (IOException | StackOverflowError failure) {
      throw failed("write", failure);
    }
  }

  private static <T> T read(ObjectMapper mapper, ByteBuffer bytes, Class<T> type) {
    try {
      return requireNonNull(
          mapper.readValue(
              bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining(), type));
    } catch (IOException | RuntimeException | StackOverflowError failure) {
      throw failed("read", failure);
    }
  }

  private static WeftException failed(String verb, Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof WeftException known) {
        return known;
      }
      if (cause instanceof StackOverflowError || cause instanceof StreamConstraintsException) {
        return new WeftException(ErrorCode.LIMIT_EXCEEDED, "The statement is nested too deeply");
      }
    }
    LoggerFactory.getLogger(MessageCodec.class).error("Cannot {} a message", verb, failure);
    return new WeftException(
        ErrorCode.INCORRECT_DATA,
        "Cannot " + verb + " an internal message; the server's log has the details",
        failure);
  }

  private static ObjectMapper smile() {
    return mapper(
        SmileFactory.builder()
            .disable(SmileGenerator.Feature.ENCODE_BINARY_AS_7BIT)
            .enable(SmileGenerator.Feature.CHECK_SHARED_STRING_VALUES));
  }

  private static ObjectMapper mapper(TSFBuilder<?, ?> format) {
    JsonFactory factory =
        format
            .streamReadConstraints(
                StreamReadConstraints.builder()
                    .maxNestingDepth(MOST_DEPTH)
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .streamWriteConstraints(
                StreamWriteConstraints.builder().maxNestingDepth(MOST_DEPTH).build())
            .build();
    return JsonMapper.builder(factory)
        .annotationIntrospector(new SealedRecords())
        .addModule(TypesAsSql.module())
        .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
        .build();
  }

  /** Stands in for the annotations that Jackson would want on every sealed interface. */
  private static final class SealedRecords extends JacksonAnnotationIntrospector {
    private static final JsonTypeInfo.Value TAGGED =
        JsonTypeInfo.Value.construct(
            JsonTypeInfo.Id.NAME, JsonTypeInfo.As.PROPERTY, "@", null, false, true, null);

    @Override
    public JsonTypeInfo.@Nullable Value findPolymorphicTypeInfo(
        MapperConfig<?> config, Annotated element) {
      return element instanceof AnnotatedClass && tagged(element.getRawType()) ? TAGGED : null;
    }

    @Override
    public @Nullable List<NamedType> findSubtypes(Annotated element) {
      Class<?> type = element.getRawType();
      return element instanceof AnnotatedClass && tagged(type) && type.isSealed()
          ? Arrays.stream(type.getPermittedSubclasses()).map(NamedType::new).toList()
          : null;
    }

    @Override
    public String findTypeName(AnnotatedClass type) {
      String name = type.getName();
      return name.substring(name.lastIndexOf('.') + 1).replace('$', '.');
    }

    /** A method such as {@code isEmpty} is no part of a record's state. */
    @Override
    public boolean hasIgnoreMarker(AnnotatedMember member) {
      if (!(member instanceof AnnotatedMethod) || !member.getName().matches("(is|get)[A-Z].*")) {
        return false;
      }
      Class<?> owner = member.getDeclaringClass();
      return !owner.isRecord()
          || Arrays.stream(owner.getRecordComponents())
              .noneMatch(component -> component.getName().equals(member.getName()));
    }

    private static boolean tagged(Class<?> type) {
      if (Type.class.isAssignableFrom(type)) {
        return false;
      }
      return type.isInterface()
          ? type.isSealed()
          : type.isRecord() && Arrays.stream(type.getInterfaces()).anyMatch(Class::isSealed);
    }
  }
}
