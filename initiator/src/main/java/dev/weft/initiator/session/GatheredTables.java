package dev.weft.initiator.session;

import static java.util.Objects.requireNonNull;

import dev.weft.initiator.watch.WeftTables;
import dev.weft.plan.message.MasterRequest;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Query;
import dev.weft.sql.tree.Statement;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The tables of {@code system} whose rows the initiator gathers, for the master to plan on. */
record GatheredTables(
    WeftTables weft, Map<String, Function<SessionState, MasterRequest.SystemTable>> others) {
  private static final Pattern HINT = Pattern.compile("system", Pattern.CASE_INSENSITIVE);

  boolean areNamedIn(Statement.Reading query) {
    return WeftTables.areNamedIn(query) || names(query).findAny().isPresent();
  }

  List<MasterRequest.SystemTable> namedIn(Statement.Reading query, SessionState state) {
    return Stream.concat(
            weft.namedIn(query, state).stream(),
            names(query).map(name -> requireNonNull(others.get(name)).apply(state)))
        .toList();
  }

  private Stream<String> names(Statement.Reading query) {
    return query instanceof Statement.Select select && HINT.matcher(select.sql()).find()
        ? Query.tablesIn(query)
            .filter(name -> name.databaseOr("").equals("system"))
            .map(Expression.Name::last)
            .filter(others::containsKey)
            .distinct()
        : Stream.empty();
  }
}
