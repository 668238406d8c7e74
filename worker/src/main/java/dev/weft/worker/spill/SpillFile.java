package dev.weft.worker.spill;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeReader;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/**
 * A spill file of Native blocks. It is unlinked once it is open, so that not even a crash leaves it
 * behind. Safe for many threads. Drivers call it directly, since the page cache hides most of the
 * waiting.
 */
public final class SpillFile implements AutoCloseable {
  /** Where one block lies. */
  public record Extent(long offset, int length) {}

  private final QueryDisk disk;
  private final List<Field> fields;
  private final LongAdder written;
  private final FileChannel channel;
  private final AtomicLong end = new AtomicLong();

  SpillFile(QueryDisk disk, List<Type> types, LongAdder written) {
    this.disk = disk;
    this.fields = types.stream().map(type -> new Field("", type)).toList();
    this.written = written;
    try {
      channel =
          FileChannel.open(
              Files.createDirectories(disk.folder()).resolve(UUID.randomUUID().toString()),
              StandardOpenOption.CREATE_NEW,
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  public Extent write(Block block) {
    ByteBuffer bytes = NativeWriter.encode(fields, block);
    Extent extent = new Extent(end.getAndAdd(bytes.remaining()), bytes.remaining());
    try {
      disk.grow(extent.length());
      while (bytes.hasRemaining()) {
        channel.write(bytes, extent.offset() + bytes.position());
      }
    } catch (IOException failure) {
      throw failed(failure);
    }
    written.add(extent.length());
    return extent;
  }

  public Block read(Extent extent) {
    ByteBuffer bytes = ByteBuffer.allocate(extent.length());
    try {
      while (bytes.hasRemaining()) {
        if (channel.read(bytes, extent.offset() + bytes.position()) < 0) {
          throw new EOFException("the file has been cut short");
        }
      }
    } catch (IOException failure) {
      throw failed(failure);
    }
    return NativeReader.read(bytes.flip()).block();
  }

  @Override
  public void close() {
    disk.release(end.getAndSet(0));
    try {
      channel.close();
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  private WeftException failed(IOException failure) {
    return new WeftException(
        ErrorCode.NOT_ENOUGH_SPACE,
        "The query is short of memory, and cannot spill to "
            + disk.folder()
            + ": "
            + failure.getMessage(),
        failure);
  }
}
