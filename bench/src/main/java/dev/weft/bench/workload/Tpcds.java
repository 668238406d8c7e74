package dev.weft.bench.workload;

import com.google.common.collect.Iterables;
import dev.weft.block.Block;
import dev.weft.block.Field;
import dev.weft.block.column.Column;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import io.trino.tpcds.column.ColumnType;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** TPC-DS. */
final class Tpcds {
  private static final Set<Integer> TWO_PART_QUERIES = Set.of(14, 23, 24, 39);

  /** Where the generator's name is not the specification's. */
  private static final Map<String, String> NAMES =
      Map.of(
          "c_last_review_date_sk", "c_last_review_date",
          "p_response_targe", "p_response_target");

  /** The specification forbids NULL in primary keys and in these business keys. */
  private static final Pattern BUSINESS_KEY =
      Pattern.compile(
          "(cc_call_center|cp_catalog_page|c_customer|ca_address|d_date|i_item|p_promo|r_reason"
              + "|sm_ship_mode|s_store|t_time|w_warehouse|wp_web_page|web_site)_id");

  private Tpcds() {}

  static List<Query> queries() {
    return IntStream.rangeClosed(1, 99)
        .boxed()
        .flatMap(
            number ->
                (TWO_PART_QUERIES.contains(number) ? Stream.of("a", "b") : Stream.of(""))
                    .map(part -> Query.load("tpcds", number, part)))
        .toList();
  }

  static List<WorkloadTable> tables(double scale) {
    Session session = Session.getDefaultSession().withScale(scale);
    return Table.getBaseTables().stream()
        .filter(table -> table != Table.DBGEN_VERSION)
        .map(table -> table(table, session.withTable(table)))
        .toList();
  }

  private static WorkloadTable table(Table table, Session session) {
    List<String> key = primaryKey(table);
    List<Field> fields =
        Arrays.stream(table.getColumns())
            .map(column -> field(column.getName(), column.getType(), key))
            .toList();
    Optional<String> hashKey =
        table == Table.CUSTOMER || table == Table.CUSTOMER_ADDRESS
            ? Optional.of(key.getFirst())
            : key.stream().filter(name -> key.size() > 1 && name.endsWith("_item_sk")).findFirst();
    // For sales the generator counts orders, of about ten lines each.
    long estimate = session.getScaling().getRowCount(table) * (table.hasChild() ? 10 : 1);
    Iterable<List<String>> rows = Iterables.concat(Results.constructResults(table, session));
    return new WorkloadTable(
        table.getName(),
        fields,
        key,
        hashKey,
        estimate,
        Iterables.transform(
            Iterables.partition(rows, GeneratedColumns.BLOCK_ROWS), part -> block(fields, part)));
  }

  private static List<String> primaryKey(Table table) {
    return switch (table) {
      case STORE_SALES -> List.of("ss_item_sk", "ss_ticket_number");
      case STORE_RETURNS -> List.of("sr_item_sk", "sr_ticket_number");
      case CATALOG_SALES -> List.of("cs_item_sk", "cs_order_number");
      case CATALOG_RETURNS -> List.of("cr_item_sk", "cr_order_number");
      case WEB_SALES -> List.of("ws_item_sk", "ws_order_number");
      case WEB_RETURNS -> List.of("wr_item_sk", "wr_order_number");
      case INVENTORY -> List.of("inv_date_sk", "inv_item_sk", "inv_warehouse_sk");
      default -> List.of(table.getColumns()[0].getName());
    };
  }

  private static Field field(String name, ColumnType generated, List<String> key) {
    Type type =
        switch (generated.getBase()) {
          case IDENTIFIER -> Types.INT64;
          case INTEGER -> Types.INT32;
          // The calendar starts in 1900, before Date does.
          case DATE -> name.equals("d_date") ? Types.DATE32 : Types.DATE;
          case DECIMAL ->
              new Type.Decimal(
                  generated.getPrecision().orElseThrow(), generated.getScale().orElseThrow());
          case VARCHAR, CHAR, TIME -> Types.STRING;
        };
    boolean required = key.contains(name) || BUSINESS_KEY.matcher(name).matches();
    return new Field(NAMES.getOrDefault(name, name), type.nullableIf(!required));
  }

  private static Block block(List<Field> fields, List<List<String>> rows) {
    return new Block(
        IntStream.range(0, fields.size())
            .mapToObj(
                index ->
                    column(
                        fields.get(index).type(),
                        rows.stream().map(row -> row.get(index)).toList()))
            .toList(),
        rows.size());
  }

  private static Column column(Type type, List<String> texts) {
    byte[] nulls = new byte[texts.size()];
    for (int row = 0; row < nulls.length; row++) {
      nulls[row] = (byte) (texts.get(row) == null ? 1 : 0);
    }
    Column values =
        type.bare() instanceof Type.Text
            ? GeneratedColumns.strings(texts, text -> text == null ? "" : text)
            : GeneratedColumns.integers(type, texts, text -> text == null ? 0 : stored(type, text));
    return values.withNulls(nulls);
  }

  private static long stored(Type type, String text) {
    return switch (type.bare()) {
      case Type.Decimal(_, int scale) ->
          new BigDecimal(text).movePointRight(scale).longValueExact();
      case Type.Date _, Type.Date32 _ -> LocalDate.parse(text).toEpochDay();
      default -> Long.parseLong(text);
    };
  }
}
