package dev.weft.shuffle.exchange;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.plan.message.TaskId;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * One sender and one receiver. On the wire: {@code [length: 2][query]}, then {@code [stage:
 * 4][task: 4][attempt: 4]} for each.
 */
record Route(TaskId sender, TaskId receiver) {
  /**
   * The flow-control window: the bytes that a sender may be ahead of a receiver. It must hold a few
   * blocks, or the two could not work at the same time.
   */
  static final long WINDOW_BYTES = 2 << 20;

  private static final int TASK_BYTES = 3 * Integer.BYTES;

  /** Encodes the route at the start of a frame's body, with room for {@code moreBytes} after it. */
  ByteBuffer header(int moreBytes) {
    byte[] query = sender.query().getBytes(UTF_8);
    ByteBuffer header =
        ByteBuffer.allocate(Short.BYTES + query.length + 2 * TASK_BYTES + moreBytes);
    header.putShort((short) query.length).put(query);
    for (TaskId task : List.of(sender, receiver)) {
      header.putInt(task.stage()).putInt(task.task()).putInt(task.attempt());
    }
    return header;
  }

  static Route read(ByteBuffer body) {
    byte[] name = new byte[body.getShort()];
    body.get(name);
    String query = new String(name, UTF_8);
    return new Route(readTask(query, body), readTask(query, body));
  }

  private static TaskId readTask(String query, ByteBuffer body) {
    return new TaskId(query, body.getInt(), body.getInt(), body.getInt());
  }
}
