package dev.weft.ckbridge.outside;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.BytesColumn;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Types;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The text of files, one after the other. ClickHouse lists, fetches and decompresses them, and
 * hands them over as lines, which is its only way to stream unparsed bytes.
 */
final class FileBytes extends InputStream {
  static final String FORMAT = "LineAsString";
  static final List<Field> LINE = List.of(new Field("line", Types.STRING));

  /** One stream keeps each file's lines together and in order. */
  private static final Map<String, String> FIXED =
      Map.of(
          "max_threads", "1",
          "input_format_parallel_parsing", "0",
          "input_format_max_block_size_bytes", Integer.toString(4 << 20),
          "use_hive_partitioning", "0");

  private final Engine engine;
  private final String id = UUID.randomUUID().toString();
  private final BlockStream lines;
  private @Nullable Block block;
  private int row;
  private int offset;

  /** The row of the block at which another file begins. */
  private int end;

  private @Nullable String path;

  /** {@code condition} chooses files by their {@code _path}. */
  FileBytes(Engine engine, FileSet files, String condition, EngineCall call) {
    this.engine = engine;
    Map<String, String> settings = new HashMap<>(SourceReader.SETTINGS);
    settings.putAll(FIXED);
    FileSet.Access access = files.access(FORMAT, LINE, FIXED);
    lines =
        engine.stream(
            new EngineCall(id, call.login(), settings, access.tables()),
            "SELECT line, _path FROM " + access.table() + " WHERE " + condition);
  }

  /** Moves on to the next file that is not empty, and gives its path; or null after the last. */
  @Nullable String nextFile() {
    while (inFile()) {
      row = end;
    }
    offset = 0;
    path = block == null ? null : pathAt(row);
    findEnd();
    return path;
  }

  private boolean inFile() {
    if (block == null || row == block.rows()) {
      block = lines.next();
      row = 0;
      findEnd();
    }
    return row < end;
  }

  private void findEnd() {
    int rows = block == null ? 0 : block.rows();
    end = rows > 0 && pathAt(rows - 1).equals(path) ? rows : row;
    while (end < rows && pathAt(end).equals(path)) {
      end++;
    }
  }

  private String pathAt(int index) {
    return Columns.valueAt(Types.STRING, requireNonNull(block).column(1), index).toString();
  }

  @Override
  public int read() {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] target, int start, int length) {
    if (!inFile()) {
      return -1;
    }
    BytesColumn texts = (BytesColumn) requireNonNull(block).column(0);
    int done = 0;
    while (row < end && done < length) {
      int count = Math.min(texts.length(row) - offset, length - done);
      System.arraycopy(texts.data(), texts.offsets()[row] + offset, target, start + done, count);
      offset += count;
      done += count;
      if (done < length) {
        target[start + done++] = '\n';
        row++;
        offset = 0;
      }
    }
    return done;
  }

  /** Cancels the read, from any thread. */
  void cancel() {
    engine.cancel(id);
  }

  @Override
  public void close() {
    // Another thread may still wait for a slow server.
    cancel();
    lines.close();
  }
}
