package dev.weft.initiator.change;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.codec.ClickHouseForm;
import dev.weft.block.column.Column;
import dev.weft.block.column.Columns;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.BucketTables;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableColumn;
import dev.weft.catalog.mysql.UpdateEffects;
import dev.weft.ckbridge.EngineSql;
import dev.weft.ckbridge.input.Batch;
import dev.weft.ckbridge.input.CarriedValues;
import dev.weft.initiator.insert.DefaultsAndConstraints;
import dev.weft.initiator.insert.InsertContext;
import dev.weft.plan.message.ChangeRequest;
import dev.weft.plan.message.IngestRequest;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.TableChange;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A DELETE or an UPDATE that takes a query, as one with subqueries or joins does. What becomes of a
 * row depends only on those of its columns that the statement names. So a query finds their values
 * in the rows that change, with the new values, and each node looks its rows up in that result.
 */
final class RowLookup {
  private static final String FOUND = "found";

  private final TableChange.Mutation outline;
  private final List<TableColumn> keys;
  private final List<TableColumn> values;
  private final List<TableColumn> assigned;
  private final UpdateEffects effects;

  RowLookup(Table table, TableChange.Mutation outline, MasterReply.ChangePlan.Lookup plan) {
    this.outline = outline;
    Map<String, TableColumn> byName = Maps.uniqueIndex(table.columns(), TableColumn::name);
    keys = plan.keys().stream().map(name -> requireNonNull(byName.get(name))).toList();
    values =
        outline.assignments().stream()
            .map(each -> requireNonNull(byName.get(each.column())))
            .toList();
    assigned = plan.assigned().stream().map(name -> requireNonNull(byName.get(name))).toList();
    effects = UpdateEffects.of(table, assigned);
  }

  /** The request that gives a node one block of the query's result. */
  Function<String, ChangeRequest.Lookup> request(
      InsertContext context, List<Field> fields, Block block) {
    List<Field> sent = new ArrayList<>(List.of(new Field(FOUND, Types.UINT8)));
    List<Column> columns =
        new ArrayList<>(List.of(Columns.repeat(Types.UINT8, Value.of(1), block.rows())));
    Batch row = new Batch(Batch.UPDATING, Batch.UNNUMBERED, block.rows());
    int position = 1;
    for (TableColumn key : keys) {
      // It is what the table has, so MySQL's conversions must not touch it.
      columns.add(
          context.converted(
              key.declaredAs(null), fields.get(position).type(), block.column(position++)));
      row.put(key, columns.getLast(), new BitSet());
    }
    for (TableColumn column : assigned) {
      row.put(
          column,
          context.converted(column, fields.get(position).type(), block.column(position++)),
          new BitSet());
    }
    new DefaultsAndConstraints(context).update(row, effects);
    values.forEach(column -> columns.add(requireNonNull(row.values(column))));
    for (TableColumn column : Iterables.concat(keys, values)) {
      sent.add(new Field("c" + sent.size(), CarriedValues.carrier(column.type())));
    }
    ByteBuffer encoded = ClickHouseForm.encode(sent, new Block(columns, block.rows()));
    byte[] bytes = new byte[encoded.remaining()];
    encoded.get(bytes);
    List<Field> kept =
        Stream.concat(Stream.of(sent.getFirst()), sent.stream().skip(1L + keys.size())).toList();
    String key =
        key(
            index ->
                CarriedValues.is(keys.get(index).type())
                    ? CarriedValues.decode("c" + (index + 1), keys.get(index).type().bare())
                    : SqlText.cast("c" + (index + 1), keys.get(index).type()));
    List<String> names = kept.stream().map(Field::name).toList();
    IngestRequest.Rows rows =
        new IngestRequest.Rows(
            Stream.concat(Stream.of(ChangeRequest.Lookup.KEY), names.stream()).toList(),
            key + ", " + String.join(", ", names),
            List.of(new IngestRequest.Piece(0, block.rows(), bytes)));
    String structure =
        ChangeRequest.Lookup.KEY + " String, " + EngineSql.structure(ClickHouseForm.fields(kept));
    return change -> new ChangeRequest.Lookup(change, structure, rows);
  }

  TableChange.Mutation mutation(String change) {
    String key = key(index -> SqlText.identifier(keys.get(index).name()));
    UnaryOperator<String> lookUp =
        column ->
            "joinGet(%s, %s, %s)"
                .formatted(
                    SqlText.string(BucketTables.lookup(change)), SqlText.string(column), key);
    List<TableChange.Assignment> assignments = new ArrayList<>();
    for (TableColumn column : values) {
      String value = lookUp.apply("c" + (1 + keys.size() + assignments.size()));
      value =
          CarriedValues.is(column.type())
              ? CarriedValues.decode(value, column.type().bare())
              : value;
      if (!assigned.contains(column)) {
        // What follows from the assignments holds only in a row that they change.
        value =
            "if(%s, %s, %s)"
                .formatted(
                    Streams.zip(
                            assigned.stream(),
                            assignments.stream(),
                            (each, set) ->
                                "formatRow('RowBinary', %s) != formatRow('RowBinary', %s)"
                                    .formatted(
                                        SqlText.identifier(each.name()),
                                        SqlText.cast(set.value(), each.type())))
                        .collect(Collectors.joining(" OR ")),
                    value,
                    SqlText.identifier(column.name()));
      }
      assignments.add(new TableChange.Assignment(column.name(), value));
    }
    return new TableChange.Mutation(
        outline.kind(),
        outline.condition() + " AND " + lookUp.apply(FOUND) + " = 1",
        assignments,
        List.of());
  }

  /**
   * The keys' bytes, in which NULL equals NULL. Adding zero makes one of 0 and -0, as DISTINCT may
   * have.
   */
  private String key(IntFunction<String> column) {
    return IntStream.range(0, keys.size())
        .mapToObj(
            index ->
                ", "
                    + column.apply(index)
                    + (keys.get(index).type().bare() instanceof Type.Floating ? " + 0" : ""))
        .collect(Collectors.joining("", "formatRow('RowBinary', 0", ")"));
  }
}
