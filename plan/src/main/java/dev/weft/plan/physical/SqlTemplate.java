package dev.weft.plan.physical;

import com.google.common.collect.ImmutableList;
import dev.weft.block.Field;
import dev.weft.block.type.SqlText;
import dev.weft.plan.outside.SourceRead;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** SQL for ClickHouse, with holes that the worker fills. */
public record SqlTemplate(List<Part> parts) {
  /**
   * The ClickHouse settings that every template is written for. A user's settings never override
   * them.
   */
  public static final Map<String, String> PINNED_SETTINGS =
      Map.ofEntries(
          Map.entry("join_use_nulls", "1"),
          Map.entry("cast_keep_nullable", "0"),
          Map.entry("aggregate_functions_null_for_empty", "0"),
          Map.entry("decimal_check_overflow", "1"),
          Map.entry("transform_null_in", "0"),
          Map.entry("prefer_column_name_to_alias", "1"),

          // It drops a constant key and, if that was the only one, the grouping itself.
          Map.entry("optimize_injective_functions_in_group_by", "0"),
          // It turns sum(if(c, 0, x)) into sumIf(x, NOT c), which loses the rows where c is NULL.
          Map.entry("optimize_rewrite_aggregate_function_with_if", "0"),
          // Once compiled, min and max take a DateTime64 before 1970 for a late one.
          Map.entry("compile_aggregate_expressions", "0"),
          Map.entry("max_query_size", "67108864"),
          Map.entry("use_query_condition_cache", "0"));

  /** Lets a statement declare a column of any type that a table or an expression may have. */
  public static final Map<String, String> ANY_TYPE =
      Map.of(
          "allow_suspicious_low_cardinality_types",
          "1",
          "allow_suspicious_fixed_string_types",
          "1",
          "allow_suspicious_variant_types",
          "1");

  /**
   * The settings that Weft obeys for the query as a whole, and that a template therefore never
   * gets.
   */
  public static final Set<String> OF_WHOLE_QUERY =
      Set.of(
          "limit",
          "offset",
          "final",
          "max_result_rows",
          "max_result_bytes",
          "result_overflow_mode");

  /** The tables that it reads, which are all of one kind. */
  public List<TableReference> tables() {
    return tables(TableReference.class);
  }

  /** The tables that it reads, for the code of the kind that has such references. */
  public <T extends TableReference> List<T> tables(Class<T> kind) {
    return parts.stream().filter(kind::isInstance).map(kind::cast).distinct().toList();
  }

  public SqlTemplate forEachSplit() {
    return new SqlTemplate(
        ImmutableList.<Part>builder().add(new EachSplit()).addAll(parts).build());
  }

  /** Whether each live node has rows of its own for the statement, and so must run it. */
  public boolean readsEveryNode() {
    return parts.stream().anyMatch(History.class::isInstance);
  }

  public boolean readsDictionary() {
    return parts.getLast() instanceof Dictionaries;
  }

  /** The tables whose buckets the statement's snapshot must hold. */
  public Set<Long> tableIds() {
    return tables(Table.class).stream().map(Table::tableId).collect(Collectors.toSet());
  }

  /** The statement that an operator gives ClickHouse, if any. */
  public static Optional<SqlTemplate> of(PlanNode operator) {
    return Optional.ofNullable(
        switch (operator) {
          case PlanNode.Scan scan -> scan.sql();
          case PlanNode.EngineProject project -> project.sql();
          case PlanNode.EngineQuery query -> query.sql();
          default -> null;
        });
  }

  /** For people to read: what differs from node to node stands in braces. */
  public String shown(LongFunction<String> tableName, IntFunction<String> parameter) {
    return parts.stream()
        .map(
            part ->
                switch (part) {
                  case Text(String sql) -> sql;
                  case UserQuery(String sql) -> sql;
                  case Modifiers(String sql) -> sql;
                  case EachSplit _ -> "";
                  case TableReference table -> table.shown(tableName);
                  case Input _ -> "{input}";
                  case Parameter(int slot) -> parameter.apply(slot);
                  case KeyTest(int filter, String key, _) ->
                      "{" + key + " in filter " + filter + "}";
                })
        .collect(Collectors.joining());
  }

  /** The SQL of a template whose only hole is its {@link Input}. */
  public String over(String input) {
    return parts.stream()
        .map(part -> part instanceof Text(String sql) ? sql : input)
        .collect(Collectors.joining());
  }

  public sealed interface Part {}

  public record Text(String sql) implements Part {}

  /**
   * Has no text. It begins a statement that is to run for each split by itself, since ClickHouse
   * uses a table's metadata and projections only if the statement names that one table.
   */
  public record EachSplit() implements Part {}

  /**
   * A whole query as its user wrote it. It runs under the user's settings, and not the pinned ones.
   */
  public record UserQuery(String sql) implements Part {}

  /**
   * A hole for a table. Each kind of table has a record of its own, by which a worker finds its
   * reader.
   */
  public sealed interface TableReference extends Part {
    /** Whether a task reads only the buckets or shards that are its splits. */
    boolean readsSplits();

    /** The id of the table, if the reference has one. */
    default OptionalLong catalogId() {
      return OptionalLong.empty();
    }

    /** As EXPLAIN shows it. */
    String shown(LongFunction<String> tableName);
  }

  /**
   * A table expression for the statement's buckets of a table, or for the node's copy of a
   * broadcast table.
   */
  public record Table(long tableId, boolean broadcast) implements TableReference {
    @Override
    public boolean readsSplits() {
      return !broadcast;
    }

    @Override
    public OptionalLong catalogId() {
      return OptionalLong.of(tableId);
    }

    @Override
    public String shown(LongFunction<String> tableName) {
      return "{" + tableName.apply(tableId) + "}";
    }
  }

  /**
   * A table of an attached server.
   *
   * @param sharded whether each shard has a part of it; otherwise the node's own server has it all
   * @param checked whether the plan rests on each row being on the shard that its key names
   * @param columns those that a plain scan reads
   * @param comparisons some that every wanted row passes
   */
  public record ServerTable(
      long tableId,
      String database,
      String name,
      String shownName,
      boolean sharded,
      boolean checked,
      List<Field> columns,
      List<Comparison> comparisons)
      implements TableReference {
    @Override
    public boolean readsSplits() {
      return sharded;
    }

    @Override
    public OptionalLong catalogId() {
      return OptionalLong.of(tableId);
    }

    @Override
    public String shown(LongFunction<String> tableName) {
      return SqlText.qualified(database, name);
    }
  }

  /**
   * FINAL or SAMPLE, with a space before it. It follows each table's reference, and may be empty.
   */
  public record Modifiers(String sql) implements Part {}

  /**
   * A stored column against a value that no row changes.
   *
   * @param operator as SQL has it; for {@code IN} the value is an array
   */
  public record Comparison(Field column, String operator, SqlTemplate value) {}

  /**
   * Has no text. It ends a statement that reads a dictionary, which must therefore run where the
   * dictionaries are.
   */
  public record Dictionaries() implements TableReference {
    @Override
    public boolean readsSplits() {
      return false;
    }

    @Override
    public String shown(LongFunction<String> tableName) {
      return "";
    }
  }

  /**
   * A table expression for the operator's input, whose columns are named {@code c0}, {@code c1} and
   * so on.
   */
  public record Input() implements Part {}

  /**
   * A table expression for the task's share of an outside table. A statement has one at most, and
   * then no other table.
   */
  public record Outside(SourceRead read) implements TableReference {
    @Override
    public boolean readsSplits() {
      return false;
    }

    @Override
    public String shown(LongFunction<String> tableName) {
      return read.filters().stream()
          .map(filter -> ", " + filter.sql())
          .collect(Collectors.joining("", "{" + read.source(), "}"));
    }
  }

  /**
   * A table expression for the statements that the node's own clients have run.
   *
   * @param user the one whose statements they are; null for all users'
   */
  public record History(@Nullable String user) implements TableReference {
    @Override
    public boolean readsSplits() {
      return false;
    }

    @Override
    public String shown(LongFunction<String> tableName) {
      return "{weft_history}";
    }
  }

  /** The literal bound to a slot. */
  public record Parameter(int slot) implements Part {}

  /**
   * A condition that is true at least where the key is among a join's build keys. It may be just
   * {@code true}.
   *
   * @param key an expression that has the build key's type, or, for an integer, any integer type
   * @param sorted whether the table is sorted by it, so that its index can skip rows
   */
  public record KeyTest(int runtimeFilter, String key, boolean sorted) implements Part {}
}
