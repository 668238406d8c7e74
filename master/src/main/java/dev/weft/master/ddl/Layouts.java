package dev.weft.master.ddl;

import dev.weft.block.error.ErrorCode;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Redistribution;
import dev.weft.catalog.Table;
import dev.weft.sql.tree.AlterCommand;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Expression;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The ALTER TABLE that sets or resets {@code distribution} or {@code buckets}. It only records a
 * {@link Redistribution}, which nodes carry out.
 */
final class Layouts {
  private Layouts() {}

  static boolean areIn(Ddl.Alter statement) {
    return names(statement).anyMatch(TableClauses.OWN_SETTINGS::contains);
  }

  static TableAlterations.Outcome change(Table table, Ddl.Alter statement, Catalog catalog) {
    if (!statement.commands().stream().allMatch(AlterCommand.Settings.class::isInstance)
        || !names(statement).allMatch(TableClauses.OWN_SETTINGS::contains)
        || names(statement).distinct().count() < names(statement).count()) {
      throw statement
          .span()
          .error(
              ErrorCode.NOT_IMPLEMENTED,
              "An ALTER TABLE that sets distribution or buckets can do nothing else, and takes each once");
    }
    Set<String> named = names(statement).collect(Collectors.toSet());
    Map<String, String> given =
        statement
            .find(Expression.Setting.class)
            .collect(
                Collectors.toMap(Expression.Setting::name, Expression.Setting::requireConstant));
    boolean keepsCount =
        !named.contains("buckets") && !(table.distribution() instanceof Distribution.Broadcast);
    int count = keepsCount ? table.distribution().buckets() : Distributions.usualBuckets(catalog);
    Optional<Distribution> kept =
        named.contains("distribution")
            ? Optional.empty()
            : Optional.of(table.distribution().withBuckets(count));
    Optional<String> setting = Optional.ofNullable(given.get("distribution"));
    Distribution wanted =
        Distributions.collated(
            Distributions.choose(
                new TableClauses("", setting, Optional.ofNullable(given.get("buckets")), false),
                TableShape.of(table),
                kept,
                count),
            setting,
            table);
    boolean grows =
        !given.containsKey("buckets")
            && (!keepsCount || table.grows())
            && wanted.buckets() == count;
    return (id, _) -> {
      if (wanted.equals(table.distribution())) {
        return table.withRedistribution(null).withGrowth(grows);
      }
      // What has been copied to this very layout is kept.
      Optional<Redistribution> begun =
          table.redistribution().filter(next -> next.distribution().equals(wanted));
      return table.withRedistribution(
          new Redistribution(
              begun.map(Redistribution::successorId).orElse(id),
              wanted,
              grows,
              true,
              begun.map(Redistribution::copied).orElse(0)));
    };
  }

  private static Stream<String> names(Ddl.Alter statement) {
    return statement
        .find(AlterCommand.Settings.class)
        .flatMap(
            command ->
                Stream.concat(
                    command.changed().stream().map(Expression.Setting::name),
                    command.reset().stream()));
  }
}
