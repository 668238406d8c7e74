package dev.weft.master.admission;

import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.SqlText;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Names;
import dev.weft.catalog.ResourceGroup;
import dev.weft.catalog.store.CatalogDraft;
import dev.weft.plan.physical.PhysicalPlan;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.Inquiry;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** CREATE, ALTER and DROP RESOURCE GROUP, and SHOW RESOURCE GROUPS. */
public final class GroupStatements {
  private static final List<String> KEYS =
      List.of("priority", "concurrency", "memory", "queue_length", "queue_seconds", "users");
  private static final int LONGEST_NAME = 64;

  private GroupStatements() {}

  public static void apply(Ddl.ChangeResourceGroup statement, CatalogDraft draft) {
    String name = statement.name().toLowerCase(Locale.ROOT);
    boolean creates = statement.action() == Ddl.ChangeResourceGroup.Action.CREATE;
    Map<String, ResourceGroup> groups = draft.catalog().groups();
    if (groups.containsKey(name) == creates) {
      if (!statement.lenient()) {
        throw invalid(
            "The resource group "
                + SqlText.string(name)
                + (creates
                    ? " exists already"
                    : " does not exist" + Names.suggestion(name, groups.keySet())));
      }
    } else if (statement.action() != Ddl.ChangeResourceGroup.Action.DROP) {
      draft.put(
          changed(name, groups.getOrDefault(name, ResourceGroup.DEFAULT), statement.settings()));
    } else if (ResourceGroup.BUILT_IN.containsKey(name)) {
      throw invalid("The resource group " + name + " is built in; it can only be altered");
    } else {
      draft.removeGroup(name);
    }
  }

  /**
   * A plan that holds the answer; or none, if the question is another.
   *
   * @param guard refuses a user who may not see the groups
   */
  public static Optional<PhysicalPlan> listing(
      Inquiry inquiry, SessionState session, Catalog catalog, Consumer<SessionState> guard) {
    if (!(inquiry instanceof Inquiry.ResourceGroups)) {
      return Optional.empty();
    }
    guard.accept(session);
    return Optional.of(
        PhysicalPlan.ofRows(
            catalog.version(),
            Stream.concat(Stream.of("name"), KEYS.stream())
                .map(
                    key ->
                        new Field(
                            key,
                            key.equals("name") || key.equals("users") ? Types.STRING : Types.INT64))
                .toList(),
            catalog.groups().values().stream()
                .sorted(
                    Comparator.comparingInt(ResourceGroup::priority)
                        .thenComparing(ResourceGroup::name))
                .map(
                    group ->
                        List.of(
                            Value.of(group.name()),
                            Value.of(group.priority()),
                            Value.of(group.concurrency()),
                            Value.of(group.memory()),
                            Value.of(group.queueLength()),
                            Value.of(group.queueSeconds()),
                            Value.of(String.join(", ", group.users()))))
                .toList()));
  }

  private static ResourceGroup changed(
      String name, ResourceGroup before, Map<String, String> changes) {
    for (String key : changes.keySet()) {
      if (!KEYS.contains(key)) {
        throw invalid(
            "A resource group has no setting " + SqlText.string(key) + Names.suggestion(key, KEYS));
      }
    }
    if (name.isEmpty() || name.length() > LONGEST_NAME) {
      throw invalid("A resource group's name has from 1 to " + LONGEST_NAME + " characters");
    }
    String users = changes.get("users");
    return new ResourceGroup(
        name,
        (int) number(changes, "priority", 1, 9, before.priority()),
        (int) number(changes, "concurrency", 1, 10_000, before.concurrency()),
        number(changes, "memory", 0, Long.MAX_VALUE, before.memory()),
        (int) number(changes, "queue_length", 0, 100_000, before.queueLength()),
        (int) number(changes, "queue_seconds", 1, 86_400, before.queueSeconds()),
        users == null
            ? before.users()
            : Splitter.on(',').trimResults().omitEmptyStrings().splitToList(users));
  }

  private static long number(
      Map<String, String> changes, String key, long least, long most, long otherwise) {
    String text = changes.getOrDefault(key, Long.toString(otherwise));
    Long number = Longs.tryParse(text);
    if (number == null || number < least || number > most) {
      throw invalid(
          "%s takes a whole number from %d to %d, not %s"
              .formatted(key, least, most, SqlText.string(text)));
    }
    return number;
  }

  private static WeftException invalid(String problem) {
    return new WeftException(ErrorCode.BAD_ARGUMENTS, problem);
  }
}
