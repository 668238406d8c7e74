package dev.weft.initiator.keys;

import com.google.common.base.Suppliers;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.NativeBlock;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.type.Value;
import dev.weft.catalog.Table;
import dev.weft.sql.tree.OnDuplicate;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Passes one transaction's new rows into a table with unique keys. It takes them in chunks: for
 * each it looks up the keys, resolves the conflicts, removes the rows that lose, and hands on those
 * that stay. The transaction must have the table's turn. For one thread.
 */
public final class KeyedRows {
  /**
   * A lookup may scan the table, so chunks are large once there has been one. Until then small ones
   * keep the nodes busy.
   */
  private static final int SMALL_CHUNK_ROWS = 1 << 15;

  private static final int LARGE_CHUNK_ROWS = 1 << 19;
  private static final long CHUNK_BYTES = 32 << 20;

  /** Where the rows that stay go. */
  public record Output(Consumer<Block> added, Consumer<Block> updated) {}

  /** Which values of an AUTO_INCREMENT column ask for a number. */
  public enum Numbering {
    NULL,
    NULL_AND_ZERO
  }

  /**
   * What a statement has done. Each id is a value of the AUTO_INCREMENT column, or 0 if there is no
   * such row.
   *
   * @param affected the rows, as MySQL counts them
   * @param unchanged the updates that changed nothing, or were ignored
   * @param firstNumberedId of the first row that was given its number and then inserted
   * @param lastId of the last row that was inserted or met by an update
   * @param lastUpdatedId of the last row that an update met
   */
  public record Counts(
      long affected, long unchanged, long firstNumberedId, long lastId, long lastUpdatedId) {
    public static Counts of(long rows) {
      return new Counts(rows, 0, 0, 0, 0);
    }

    Counts plus(Counts later) {
      return new Counts(
          affected + later.affected,
          unchanged + later.unchanged,
          firstNumberedId == 0 ? later.firstNumberedId : firstNumberedId,
          later.lastId == 0 ? lastId : later.lastId,
          later.lastUpdatedId == 0 ? lastUpdatedId : later.lastUpdatedId);
    }
  }

  private final Table table;
  private final List<Field> fields;
  private final List<KeyColumns> keys;
  private final List<SeenKeys> seen;
  private final DuplicateRules rules;
  private final StoredRows stored;
  private final Supplier<AutoIncrement> counter;
  private final Numbering numbering;

  /** The place of the AUTO_INCREMENT column among the fields; or -1. */
  private final int numbered;

  private final List<Block> chunk = new ArrayList<>();
  private int chunkRows;
  private long chunkBytes;
  private boolean lookedUp;
  private boolean large;
  private Counts counts = Counts.of(0);
  private long gained;

  /**
   * @param fields the table's stored columns, which all blocks have
   */
  public KeyedRows(
      Table table,
      List<Field> fields,
      DuplicateRules rules,
      StoredRows stored,
      Supplier<AutoIncrement> counter,
      Numbering numbering) {
    this.table = table;
    this.fields = fields;
    this.rules = rules;
    this.stored = stored;
    this.counter = Suppliers.memoize(counter::get);
    this.numbering = numbering;
    keys = KeyColumns.uniqueOf(table);
    seen = keys.stream().map(key -> new SeenKeys(key, stored)).toList();
    numbered =
        table
            .autoIncrementColumn()
            .map(column -> fields.stream().map(Field::name).toList().indexOf(column.name()))
            .orElse(-1);
  }

  public void add(Block block, Output output) {
    chunk.add(block);
    chunkRows += block.rows();
    chunkBytes += block.bytes();
    if (chunkRows >= (lookedUp ? LARGE_CHUNK_ROWS : SMALL_CHUNK_ROWS)
        || chunkBytes >= CHUNK_BYTES) {
      large = true;
      flush(output);
    }
  }

  /** Call it after the last block. More may follow all the same. */
  public void flush(Output output) {
    if (chunkRows == 0) {
      return;
    }
    Block all = Block.concatenate(List.copyOf(chunk));
    chunk.clear();
    chunkRows = 0;
    chunkBytes = 0;
    for (int from = 0; from < all.rows(); from += 2 * LARGE_CHUNK_ROWS) {
      counts =
          counts.plus(
              write(
                      List.of(all.slice(from, Math.min(2 * LARGE_CHUNK_ROWS, all.rows() - from))),
                      output)
                  .getFirst());
    }
  }

  /** Of the rows that were added and flushed. */
  public Counts counts() {
    return counts;
  }

  /** By how many rows the table has grown. */
  public long gained() {
    return gained;
  }

  /** Writes the rows of several small statements as one chunk, and tells what each did. */
  public List<Counts> write(List<Block> statements, Output output) {
    BitSet fresh = new BitSet();
    NativeBlock rows = new NativeBlock(fields, number(Block.concatenate(statements), fresh));
    List<NativeBlock> found = new ArrayList<>();
    boolean repeats = false;
    for (int index = 0; index < keys.size(); index++) {
      KeyColumns key = keys.get(index);
      NativeBlock values = key.of(rows);
      BitSet whole = KeyColumns.whole(values);
      BitSet repeated = seen.get(index).add(values, whole);
      repeats |= !repeated.isEmpty();
      if (numbered >= 0 && key.fields().stream().anyMatch(fields.get(numbered)::equals)) {
        whole.andNot(fresh);
      }
      BitSet wanted = seen.get(index).unknown(values, whole, large);
      wanted.or(repeated);
      if (!wanted.isEmpty()) {
        lookedUp = true;
        found.add(
            stored.find(
                key,
                KeyColumns.take(values, wanted),
                rules.overwrites()
                    ? fields
                    : keys.stream().flatMap(each -> each.fields().stream()).distinct().toList()));
      }
    }
    Resolution resolution =
        repeats || found.stream().anyMatch(some -> some.block().rows() > 0)
            ? Resolution.of(table, keys, rules, stored, rows, found, this::id)
            : null;
    if (resolution == null) {
      output.added().accept(rows.block());
      gained += rows.block().rows();
    } else {
      apply(resolution, output);
    }
    List<Counts> all = new ArrayList<>();
    int from = 0;
    for (Block statement : statements) {
      int to = from + statement.rows();
      int first = fresh.nextSetBit(from);
      all.add(
          resolution != null
              ? resolution.counts(from, to, fresh)
              : new Counts(
                  to - from,
                  0,
                  first >= 0 && first < to ? id(rows.block(), first) : 0,
                  id(rows.block(), to - 1),
                  0));
      from = to;
    }
    return all;
  }

  private Block number(Block block, BitSet fresh) {
    if (numbered < 0) {
      return block;
    }
    List<Column> columns = new ArrayList<>(block.columns());
    columns.set(
        numbered,
        counter.get().fill(block.column(numbered), numbering == Numbering.NULL_AND_ZERO, fresh));
    return new Block(columns, block.rows());
  }

  private void apply(Resolution resolution, Output output) {
    for (Map.Entry<KeyColumns, NativeBlock> outdated : resolution.outdated().entrySet()) {
      if (rules.mode() == OnDuplicate.Mode.REPLACE) {
        rules.cascades().checkDelete(outdated.getValue(), "0");
      }
      KeyColumns key = outdated.getKey().exact();
      NativeBlock values = key.of(outdated.getValue());
      stored.remove(key, KeyColumns.take(values, KeyColumns.whole(values)));
      gained -= values.block().rows();
    }
    Block added = resolution.added().block();
    Block updated = resolution.updated().block();
    if (resolution.changedKey()) {
      seen.forEach(SeenKeys::doubtAll);
    }
    if (numbered >= 0 && rules.update() != null) {
      Stream.of(added, updated).forEach(rows -> counter.get().raise(rows.column(numbered)));
    }
    if (added.rows() > 0) {
      output.added().accept(added);
    }
    if (updated.rows() > 0) {
      output.updated().accept(updated);
    }
    gained += added.rows() + updated.rows();
  }

  private long id(Block rows, int row) {
    return numbered < 0
        ? 0
        : Value.whole(Columns.valueAt(fields.get(numbered).type(), rows.column(numbered), row));
  }
}
