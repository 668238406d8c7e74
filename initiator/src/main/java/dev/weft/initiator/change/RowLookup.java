package dev.weft.initiator.change;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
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
import dev.weft.ckbridge.EngineSql;
import dev.weft.ckbridge.input.CarriedValues;
import dev.weft.initiator.insert.InsertContext;
import dev.weft.plan.message.ChangeRequest;
import dev.weft.plan.message.IngestRequest;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.TableChange;
import java.nio.ByteBuffer;
import java.util.ArrayList;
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

  RowLookup(Table table, TableChange.Mutation outline, MasterReply.ChangePlan.Lookup plan) {
    this.outline = outline;
    Map<String, TableColumn> byName = Maps.uniqueIndex(table.columns(), TableColumn::name);
    keys = plan.keys().stream().map(name -> requireNonNull(byName.get(name))).toList();
    values =
        outline.assignments().stream()
            .map(each -> requireNonNull(byName.get(each.column())))
            .toList();
  }

  /** The request that gives a node one block of the query's result. */
  Function<String, ChangeRequest.Lookup> request(
      InsertContext context, List<Field> fields, Block block) {
    List<Field> sent = new ArrayList<>(List.of(new Field(FOUND, Types.UINT8)));
    List<Column> columns =
        new ArrayList<>(List.of(Columns.repeat(Types.UINT8, Value.of(1), block.rows())));
    for (TableColumn column : Iterables.concat(keys, values)) {
      columns.add(
          context.converted(column, fields.get(sent.size()).type(), block.column(sent.size())));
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
      assignments.add(
          new TableChange.Assignment(
              column.name(),
              CarriedValues.is(column.type())
                  ? CarriedValues.decode(value, column.type().bare())
                  : value));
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
