package dev.weft.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import dev.weft.block.type.SqlText;
import dev.weft.plan.outside.Source;
import dev.weft.sql.Dialect;
import dev.weft.sql.printer.SqlPrinter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes the statement that would make a materialized view, a dictionary or a Distributed table
 * again.
 *
 * @param attaching whether it is for RESTORE: it then takes over the restored table of its name,
 *     and has its source's secrets
 */
public record DerivationText(ObjectName name, boolean attaching) {
  /**
   * In a materialized view's own dialect, and otherwise in ClickHouse's.
   *
   * @param definition what follows the name in the CREATE TABLE of the table that has this name, or
   *     the columns of the view that has it
   */
  public String of(Derivation derivation, String definition) {
    String verb = attaching && derivation.target() == null ? "ATTACH " : "CREATE ";
    return switch (derivation) {
      case Derivation.Alias alias ->
          verb + "TABLE " + quoted(name) + "\n" + definition + "\nENGINE = " + engine(alias);
      case MaterializedView view ->
          SqlPrinter.requoted(
                  verb
                      + "MATERIALIZED VIEW "
                      + quoted(name)
                      + (view.schedule() == null ? "" : " " + refresh(view.schedule()))
                      + (view.target() != null
                          ? " TO " + quoted(view.target())
                          : attaching ? "" : " " + definition)
                      + (attaching && view.schedule() != null ? " EMPTY" : ""),
                  view.dialect())
              + "\nAS "
              + view.sql();
      case Dictionary dictionary ->
          verb + "DICTIONARY " + quoted(name) + "\n" + dictionary(dictionary);
    };
  }

  private static String engine(Derivation.Alias alias) {
    List<String> arguments = new ArrayList<>(alias.arguments());
    arguments.addAll(
        alias.label().equals("Distributed") ? 1 : 0,
        List.of(SqlText.string(alias.target().database()), SqlText.string(alias.target().name())));
    return alias.label() + "(" + String.join(", ", arguments) + ")";
  }

  private static String refresh(Schedule schedule) {
    return "REFRESH "
        + (schedule.aligned() ? "EVERY " : "AFTER ")
        + (schedule.months() > 0 ? schedule.months() + " MONTH" : period(schedule.seconds()))
        + (schedule.offsetSeconds() == 0 ? "" : " OFFSET " + period(schedule.offsetSeconds()))
        + (schedule.dependencies().isEmpty()
            ? ""
            : schedule.dependencies().stream()
                .map(DerivationText::quoted)
                .collect(Collectors.joining(", ", " DEPENDS ON ", "")))
        + (schedule.append() ? " APPEND" : "");
  }

  private static String period(long seconds) {
    ChronoUnit unit =
        Stream.of(ChronoUnit.WEEKS, ChronoUnit.DAYS, ChronoUnit.HOURS, ChronoUnit.MINUTES)
            .filter(each -> seconds % each.getDuration().toSeconds() == 0)
            .findFirst()
            .orElse(ChronoUnit.SECONDS);
    return seconds / unit.getDuration().toSeconds() + " " + unit.name().replaceFirst("S$", "");
  }

  private String dictionary(Dictionary dictionary) {
    String attributes =
        dictionary.attributes().stream()
            .map(
                attribute ->
                    "    "
                        + attribute.loaded()
                        + (attribute.expression().isEmpty()
                            ? ""
                            : " EXPRESSION " + attribute.expression()))
            .collect(Collectors.joining(",\n", "(\n", "\n)\n"));
    Source outside = dictionary.outside();
    Map<String, String> parameters =
        new LinkedHashMap<>(outside == null ? Map.of() : parameters(outside));
    parameters.putAll(new TreeMap<>(dictionary.parameters()));
    return attributes
        + dictionary.keyAndLayout()
        + "\nSOURCE("
        + (outside == null
            ? "CLICKHOUSE"
            : outside.kind() == Source.Kind.URL ? "HTTP" : outside.kind().name())
        + parameters.entrySet().stream()
            .map(parameter -> parameter.getKey() + " " + SqlText.string(parameter.getValue()))
            .collect(Collectors.joining(" ", "(", "))"))
        + "\nLIFETIME("
        + dictionary.schedule().seconds()
        + ")"
        + (dictionary.comment().isEmpty()
            ? ""
            : "\nCOMMENT " + SqlPrinter.string(dictionary.comment(), Dialect.CLICKHOUSE));
  }

  private Map<String, String> parameters(Source source) {
    List<String> values = new ArrayList<>(attaching ? source.arguments() : source.shownArguments());
    List<String> names = List.of("URL", "FORMAT");
    if (source.kind() != Source.Kind.URL) {
      String address = values.removeFirst();
      values.addAll(
          0,
          List.of(
              address.substring(0, address.lastIndexOf(':')),
              address.substring(address.lastIndexOf(':') + 1)));
      names =
          List.of(
              "HOST",
              "PORT",
              "DB",
              source.kind() == Source.Kind.MONGODB ? "COLLECTION" : "TABLE",
              "USER",
              "PASSWORD",
              "SCHEMA");
    }
    Map<String, String> parameters = new LinkedHashMap<>();
    Streams.forEachPair(names.stream(), values.stream(), parameters::put);
    return parameters;
  }

  private static String quoted(ObjectName name) {
    return SqlText.qualified(name.database(), name.name());
  }

  /** The definition of one of a database's names, for {@link #of}. */
  public static String definition(Database database, String name) {
    Table table = database.tables().get(name);
    if (table != null && requireNonNull(database.derivations().get(name)).target() == null) {
      return TableText.whole(table);
    }
    return (table == null ? requireNonNull(database.views().get(name)).columns() : table.fields())
        .stream()
            .map(column -> "    " + SqlText.identifier(column.name()) + " " + column.type().sql())
            .collect(Collectors.joining(",\n", "(\n", "\n)"));
  }
}
