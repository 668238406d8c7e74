package dev.weft.bench.workload;

import com.google.common.collect.AbstractIterator;
import dev.weft.block.Block;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.codec.NativeReader;
import dev.weft.block.codec.NativeWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** A table's blocks, kept in a file so that several systems load them from one generation. */
record StoredBlocks(WorkloadTable table, Path file) implements Iterable<Block> {
  @Override
  public Iterator<Block> iterator() {
    try {
      if (!Files.exists(file)) {
        generate();
      }
      return read(Files.newInputStream(file));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private void generate() throws IOException {
    Files.createDirectories(file.getParent());
    Path partial = Path.of(file + ".partial");
    try (OutputStream output = Files.newOutputStream(partial)) {
      for (Block block : table.blocks()) {
        output.write(NativeWriter.toBytes(table.fields(), block));
      }
    }
    Files.move(partial, file);
  }

  private static Iterator<Block> read(InputStream input) {
    NativeReader reader = new NativeReader(input);
    return new AbstractIterator<>() {
      @Override
      protected @Nullable Block computeNext() {
        NativeBlock next = reader.next();
        if (next != null) {
          return next.block();
        }
        try {
          input.close();
        } catch (IOException failure) {
          throw new UncheckedIOException(failure);
        }
        return endOfData();
      }
    };
  }
}
