package dev.weft.initiator.engine;

import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.codec.NativeWriter;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.catalog.ClusterView;
import dev.weft.catalog.Table;
import dev.weft.ckbridge.BlockStream;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.EngineSql;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.input.CarriedValues;
import dev.weft.ckbridge.outside.FileReader;
import dev.weft.ckbridge.outside.FileSet;
import dev.weft.ckbridge.outside.SourceReader;
import dev.weft.plan.message.ReadCounts;
import dev.weft.plan.outside.Source;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Serves outside files to this node's ClickHouse on the node's bucket port, so that under {@code
 * use_mpp_engine = 0} they pass the same reader as under 1. There {@code o-12} is the outside table
 * with id -12, and {@code f3} a running query's call of a table function.
 */
public final class ServedFiles {
  private static final Pattern NAME = Pattern.compile("[of]-?\\d{1,19}");

  /** {@code explain} names the files in a failure. */
  record Entry(FileSet files, List<Field> columns, UnaryOperator<WeftException> explain) {}

  private final LocalEngine engine;
  private final ClusterView cluster;
  private final Map<String, Entry> calls = new ConcurrentHashMap<>();
  private final AtomicLong added = new AtomicLong();

  ServedFiles(LocalEngine engine, ClusterView cluster) {
    this.engine = engine;
    this.cluster = cluster;
  }

  public static String nameOf(Table table) {
    return "o" + table.id();
  }

  /** Gives the name that it is served under until it is removed. */
  String add(Entry call) {
    String name = "f" + added.incrementAndGet();
    calls.put(name, call);
    return name;
  }

  void remove(String name) {
    calls.remove(name);
  }

  /** Starts a statement that has come to the port, if it reads files. It blocks. */
  public Optional<LocalEngine.EncodedBlocks> open(Statement.Reading query, EngineCall call) {
    return WholeTables.servedIn(query)
        .filter(name -> NAME.matcher(name.last()).matches())
        .findFirst()
        .map(name -> open(entry(name.last()), query, name, call));
  }

  private LocalEngine.EncodedBlocks open(
      Entry entry, Statement.Reading query, Expression.Name served, EngineCall call) {
    SourceReader.Statement statement =
        (table, tables) -> {
          tables.addAll(call.tables());
          TextEdits edits = new TextEdits();
          edits.replace(served.span(), table);
          return edits.applyTo(query.span().sql());
        };
    if (query instanceof Statement.Show) {
      List<Field> carried =
          entry.columns().stream()
              .map(column -> new Field(column.name(), CarriedValues.carrier(column.type())))
              .toList();
      return engine.blocks(
          call, "DESCRIBE null(" + SqlText.string(EngineSql.structure(carried)) + ")");
    }
    List<String> wanted =
        entry.columns().stream().map(Field::name).filter(name -> mentions(query, name)).toList();
    BlockStream rows =
        explained(
            entry,
            () ->
                FileReader.of(engine, entry.files(), call)
                    .open(engine, entry.columns(), wanted, 0, 1, statement));
    return new LocalEngine.EncodedBlocks() {
      @Override
      public byte @Nullable [] nextEncoded() {
        Block block = explained(entry, rows::next);
        return block == null ? null : NativeWriter.toBytes(rows.fields(), block);
      }

      @Override
      public ReadCounts read() {
        return rows.read();
      }

      @Override
      public void close() {
        rows.close();
      }
    };
  }

  /** ClickHouse may ask for a part of a column, such as a tuple's element, as one dotted name. */
  private static boolean mentions(Node query, String column) {
    return query
        .find(Expression.Name.class)
        .flatMap(name -> name.parts().stream())
        .anyMatch(part -> part.equals(column) || part.startsWith(column + "."));
  }

  private static <T extends @Nullable Object> T explained(Entry entry, Supplier<T> step) {
    try {
      return step.get();
    } catch (WeftException failure) {
      throw entry.explain().apply(failure);
    }
  }

  private Entry entry(String name) {
    Optional<Entry> entry =
        name.startsWith("f")
            ? Optional.ofNullable(calls.get(name))
            : cluster.catalog().table(Long.parseLong(name.substring(1))).map(ServedFiles::declared);
    return entry.orElseThrow(
        () -> new WeftException(ErrorCode.UNKNOWN_TABLE, "The outside table has been dropped"));
  }

  private static Entry declared(Table table) {
    Source source = table.source().orElseThrow();
    return new Entry(
        FileSet.of(source),
        ClickHouseForm.fields(table.fields()),
        failure -> source.explain(failure, table.shownName()));
  }
}
