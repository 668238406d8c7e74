package dev.weft.worker.aggregate;

import dev.weft.block.Block;
import dev.weft.block.column.Columns;
import dev.weft.block.column.LongColumn;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.worker.spill.SpillFile;
import dev.weft.worker.spill.Workspace;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The spill files of an aggregation's pages, which are opened at the first write. Safe for many
 * threads.
 */
final class PageFiles implements AutoCloseable {
  /** Where a page lies. */
  record Stored(SpillFile.Extent words, SpillFile.@Nullable Extent outsideValues) {}

  private final Workspace space;
  private @Nullable SpillFile wordsFile;
  private @Nullable SpillFile outsideFile;
  private List<Type> outsideTypes = List.of();

  PageFiles(Workspace space) {
    this.space = space;
  }

  /** Names the types of the pages' outside values, before any is written. */
  synchronized void expect(List<Type> types) {
    outsideTypes = types;
  }

  Stored write(GroupPage page) {
    Block words =
        new Block(
            List.of(new LongColumn(Arrays.copyOf(page.words(), page.end()), null)), page.end());
    Block outside = page.outsideValues();
    return new Stored(
        wordsFile().write(words), outside == null ? null : outsideFile().write(outside));
  }

  GroupPage read(Stored stored) {
    SpillFile.Extent outside = stored.outsideValues();
    return new GroupPage(
        Columns.widen(Types.INT64, wordsFile().read(stored.words()).column(0)),
        outside == null ? null : outsideFile().read(outside));
  }

  private synchronized SpillFile wordsFile() {
    if (wordsFile == null) {
      wordsFile = space.file(List.of(Types.INT64));
    }
    return wordsFile;
  }

  private synchronized SpillFile outsideFile() {
    if (outsideFile == null) {
      outsideFile = space.file(outsideTypes);
    }
    return outsideFile;
  }

  @Override
  public synchronized void close() {
    try {
      if (wordsFile != null) {
        wordsFile.close();
      }
    } finally {
      if (outsideFile != null) {
        outsideFile.close();
      }
    }
  }
}
