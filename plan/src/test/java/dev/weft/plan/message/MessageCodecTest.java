package dev.weft.plan.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.block.Field;
import dev.weft.block.concurrent.Pools;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.codec.MessageCodec;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.physical.PlanNode;
import dev.weft.plan.physical.Stage;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class MessageCodecTest {
  private static final SessionState SESSION =
      new SessionState(Login.DEFAULT, "d\"b\u00e9", Settings.DEFAULTS.with("mpp_block_rows", "7"));

  @Test
  void valuesAreExact() {
    List<Value> values =
        List.of(
            Value.NULL,
            new Value.Real(Double.NaN),
            new Value.Real(-0.0),
            new Value.Real(Double.NEGATIVE_INFINITY),
            new Value.Real(Double.MIN_VALUE),
            new Value.Real(0.1 + 0.2),
            new Value.Whole(BigInteger.ONE.shiftLeft(255).negate()),
            new Value.Bytes(new byte[] {0, -1, -128, '"'}),
            new Value.Items(List.of(Value.of(1), new Value.Items(List.of()))));
    for (Value value : values) {
      assertThat(MessageCodec.decode(MessageCodec.encode(value), Value.class)).isEqualTo(value);
      assertThat(MessageCodec.unpack(ByteBuffer.wrap(MessageCodec.pack(value)), Value.class))
          .isEqualTo(value);
    }
  }

  @Test
  void requestsAndRepliesComeBackThroughTheirInterfaces() {
    Type type = new Type.Map(Types.STRING, new Type.Decimal(38, 2).nullable());
    PhysicalPlan plan =
        PhysicalPlan.ofRows(3, List.of(new Field("m", type)), List.of(List.of(Value.NULL)));
    Request<?> request = new MasterRequest.Plan("SELECT 1", SESSION, 1);
    Object decoded = MessageCodec.decode(MessageCodec.encode(request), Request.class);
    assertThat(decoded).isEqualTo(request);
    for (Reply reply : List.of(Reply.DONE, new MasterReply.Planned(plan))) {
      assertThat(MessageCodec.decode(MessageCodec.encode(reply), Reply.class)).isEqualTo(reply);
      assertThat(MessageCodec.decode(MessageCodec.encode(reply), reply.getClass()))
          .isEqualTo(reply);
    }
  }

  @Test
  void sentBytesStayRaw() {
    assertThat(MessageCodec.pack(new Value.Bytes(new byte[100_000]))).hasSizeLessThan(100_100);
  }

  @Test
  void storedNamesLeaveOutThePackage() {
    assertThat(new String(MessageCodec.encode(new Stage.Placement.Buckets(4)), UTF_8))
        .isEqualTo("{\"@\":\"Stage.Placement.Buckets\",\"count\":4}");
  }

  record Flags(boolean isOn, Map<Integer, Long> sizes, @Nullable String note) {
    public boolean isEmpty() {
      return sizes.isEmpty();
    }
  }

  @Test
  void onlyComponentsAreWritten() {
    Flags flags = new Flags(true, Map.of(1, 2L), null);
    byte[] json = MessageCodec.encode(flags);
    assertThat(new String(json, UTF_8))
        .isEqualTo("{\"isOn\":true,\"sizes\":{\"1\":2},\"note\":null}");
    assertThat(MessageCodec.decode(json, Flags.class)).isEqualTo(flags);
  }

  @Test
  void deepPlansPassAndEndlessOnesAreRefused() {
    Executor deepStack = task -> new Thread(null, task, "deep", Pools.STACK_BYTES).start();
    Supplier<Boolean> roundTrip =
        () -> {
          byte[] json = MessageCodec.encode(nested(5_000));
          return Arrays.equals(
              json, MessageCodec.encode(MessageCodec.decode(json, PlanNode.class)));
        };
    assertThat(CompletableFuture.supplyAsync(roundTrip, deepStack).join()).isTrue();
    assertThatThrownBy(() -> MessageCodec.encode(nested(100_000)))
        .hasMessageContaining("nested too deeply");
  }

  private static PlanNode nested(int depth) {
    PlanNode node = new PlanNode.Values(List.of(), List.of(Types.INT8));
    for (int level = 0; level < depth; level++) {
      node = new PlanNode.Limit(node, 0, level);
    }
    return node;
  }
}
