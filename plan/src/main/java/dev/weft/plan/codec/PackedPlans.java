package dev.weft.plan.codec;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.weft.plan.physical.PhysicalPlan;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Function;

/**
 * Serializes a plan as one string of bytes, and caches both forms. A cached plan is then encoded
 * once by the master, and decoded once by each node.
 */
final class PackedPlans extends SimpleModule {
  /** The cache's limit, in encoded bytes. A plan's objects take about ten times as much. */
  private static final long MOST_BYTES = 4 << 20;

  PackedPlans(Function<PhysicalPlan, byte[]> encode, Function<ByteBuffer, PhysicalPlan> decode) {
    // Weak keys are compared by identity.
    Cache<PhysicalPlan, byte[]> packed = CacheBuilder.newBuilder().weakKeys().build();
    Cache<ByteBuffer, PhysicalPlan> unpacked =
        CacheBuilder.newBuilder()
            .maximumWeight(MOST_BYTES)
            .weigher((ByteBuffer bytes, PhysicalPlan _) -> bytes.remaining())
            .build();
    addSerializer(
        PhysicalPlan.class,
        new JsonSerializer<>() {
          @Override
          public void serialize(PhysicalPlan plan, JsonGenerator json, SerializerProvider provider)
              throws IOException {
            json.writeBinary(packed.asMap().computeIfAbsent(plan, encode));
          }
        });
    addDeserializer(
        PhysicalPlan.class,
        new JsonDeserializer<>() {
          @Override
          public PhysicalPlan deserialize(JsonParser json, DeserializationContext context)
              throws IOException {
            byte[] bytes = json.getBinaryValue();
            PhysicalPlan plan = unpacked.getIfPresent(ByteBuffer.wrap(bytes));
            if (plan == null) {
              plan = decode.apply(ByteBuffer.wrap(bytes));
              unpacked.put(ByteBuffer.wrap(bytes), plan);
              packed.put(plan, bytes);
            }
            return plan;
          }
        });
  }
}
