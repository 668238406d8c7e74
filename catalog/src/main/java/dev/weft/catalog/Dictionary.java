package dev.weft.catalog;

import static java.util.Objects.requireNonNull;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.plan.outside.Source;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A dictionary. Its rows are in a broadcast table of its name, from which each node's ClickHouse
 * loads it.
 *
 * @param owner the user who made it, and with whose grants its source is read
 * @param keyAndLayout ClickHouse's SQL for PRIMARY KEY, LAYOUT and RANGE
 * @param outside null if its source is in this cluster
 * @param parameters those of SOURCE that {@code outside} does not hold, of DB, TABLE, QUERY and
 *     WHERE
 * @param database the one that the source's unqualified names are looked up in
 */
public record Dictionary(
    String owner,
    List<Attribute> attributes,
    String keyAndLayout,
    @Nullable Source outside,
    Map<String, String> parameters,
    String database,
    Schedule schedule,
    String comment)
    implements Derivation {
  /** The database of dictionaries in each process's ClickHouse. */
  public static final String ENGINE_DATABASE = "weft_dictionaries";

  /** {@code dictGet} and its family. */
  public static final Pattern FUNCTION = Pattern.compile("dict(Get\\w*|Has|IsIn)");

  /**
   * All but the name are ClickHouse's SQL, or empty.
   *
   * @param missing the value for a key that is absent
   * @param expression computes it from the source's columns
   */
  public record Attribute(
      String name, String type, String missing, String expression, List<String> flags) {
    /** As a table's column. */
    public String column() {
      return SqlText.identifier(name)
          + " "
          + type
          + (missing.isEmpty() ? "" : " DEFAULT " + missing);
    }

    /** As ClickHouse's dictionary has it, whose source has applied the expression. */
    public String loaded() {
      return column() + flags.stream().map(flag -> " " + flag).collect(Collectors.joining());
    }
  }

  /** The calls that read a dictionary. */
  public static Stream<Expression.Call> calls(Node query) {
    return query
        .find(Expression.Call.class)
        .filter(call -> FUNCTION.matcher(call.name()).matches());
  }

  /** The name in a call's first argument. */
  public static ObjectName nameIn(Expression.Call call, String database) {
    Expression first = call.arguments().isEmpty() ? call : call.arguments().getFirst();
    return first instanceof Expression.Name name
        ? ObjectName.of(name, database)
        : name(
            first
                .string()
                .orElseThrow(
                    () ->
                        first
                            .span()
                            .error(
                                ErrorCode.BAD_ARGUMENTS,
                                call.name() + " takes a dictionary's name in quotes first")),
            database);
  }

  /** Reads a text such as {@code shop.countries}. */
  public static ObjectName name(String text, String database) {
    int dot = text.indexOf('.');
    return dot < 0
        ? new ObjectName(database, text)
        : new ObjectName(text.substring(0, dot), text.substring(dot + 1));
  }

  /** It is an error if the catalog's reader may not read it. */
  public static Dictionary named(ObjectName name, Catalog catalog) {
    catalog.requireReadable(name.database(), name.name());
    if (name.derivation(catalog).orElse(null) instanceof Dictionary dictionary) {
      return dictionary;
    }
    throw new WeftException(ErrorCode.UNKNOWN_TABLE, "There is no dictionary " + name);
  }

  @Override
  public String label() {
    return "Dictionary";
  }

  @Override
  public Derivation mapSource(UnaryOperator<Source> change) {
    return outside == null
        ? this
        : new Dictionary(
            owner,
            attributes,
            keyAndLayout,
            change.apply(outside),
            parameters,
            database,
            schedule,
            comment);
  }

  /** Its name in each process's ClickHouse. */
  public String engineName() {
    return ENGINE_DATABASE + ".d" + schedule.id();
  }

  /** The query that gives its attributes, in ClickHouse's dialect. It has the source's secrets. */
  public String query() {
    String selected =
        attributes.stream()
            .map(
                attribute ->
                    attribute.expression().isEmpty()
                        ? SqlText.identifier(attribute.name())
                        : attribute.expression())
            .collect(Collectors.joining(", "));
    if (parameters.containsKey("QUERY")) {
      // ClickHouse takes such a query's columns by their positions.
      return parameters.get("QUERY");
    }
    return "SELECT "
        + selected
        + " FROM "
        + (outside == null
            ? SqlText.qualified(
                parameters.getOrDefault("DB", database), requireNonNull(parameters.get("TABLE")))
            : tableFunction(outside))
        + (parameters.containsKey("WHERE") ? " WHERE " + parameters.get("WHERE") : "");
  }

  private String tableFunction(Source source) {
    List<String> arguments = new ArrayList<>(source.arguments());
    if (source.kind() == Source.Kind.URL || source.kind() == Source.Kind.MONGODB) {
      arguments.add(
          attributes.stream()
              .map(attribute -> SqlText.identifier(attribute.name()) + " " + attribute.type())
              .collect(Collectors.joining(", ")));
    }
    return arguments.stream()
        .map(SqlText::string)
        .collect(
            Collectors.joining(", ", source.kind().name().toLowerCase(Locale.ROOT) + "(", ")"));
  }

  /** Refuses a write to a dictionary's table. */
  public static void requireNone(ObjectName name, Catalog catalog) {
    if (name.derivation(catalog).filter(Dictionary.class::isInstance).isPresent()) {
      throw new WeftException(
          ErrorCode.READONLY, name + " is a dictionary, which gets its rows only from its source");
    }
  }

  @Override
  public Derivation moved(UnaryOperator<String> databases) {
    Map<String, String> moved = new HashMap<>(parameters);
    moved.computeIfPresent("DB", (_, name) -> databases.apply(name));
    return new Dictionary(
        owner,
        attributes,
        keyAndLayout,
        outside,
        moved,
        databases.apply(database),
        schedule,
        comment);
  }
}
