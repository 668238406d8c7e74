package dev.weft.protocols.http;

import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.tree.Assignment;
import dev.weft.sql.tree.Statement;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.QueryStringEncoder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Tells a client what its USE or SET has changed. The console sends its database and settings with
 * each request, where they override the session's, and so must follow such a change.
 */
final class SessionHeaders {
  private SessionHeaders() {}

  /**
   * The headers are encoded as a URL's parameters. {@code X-Weft-Reset} names the settings that are
   * back at their defaults.
   */
  static void describe(Statement statement, SessionState after, HttpHeaders headers) {
    if (statement instanceof Statement.Use) {
      headers.set("X-Weft-Use", encoded(Map.of("database", after.database())));
    } else if (statement instanceof Statement.Assign(List<Assignment> assignments)) {

      Map<String, String> set = new TreeMap<>();
      Map<String, String> reset = new TreeMap<>();
      for (Assignment assignment : assignments) {
        if (assignment.scope() == Assignment.Scope.SESSION) {
          String bare = MySqlVariables.bareName(assignment.name());
          String name =
              after.settings().changed().containsKey(assignment.name()) ? assignment.name() : bare;
          String value =
              assignment.value() instanceof Assignment.Term.Default
                  ? null
                  : MySqlVariables.names().contains(bare)
                      ? MySqlVariables.changed(bare, after.settings())
                      : after.settings().changed().get(name);
          (value == null ? set : reset).remove(name);
          (value == null ? reset : set).put(name, Objects.requireNonNullElse(value, ""));
        }
      }
      headers.set("X-Weft-Set", encoded(set)).set("X-Weft-Reset", encoded(reset));
    }
  }

  private static String encoded(Map<String, String> values) {
    QueryStringEncoder encoder = new QueryStringEncoder("");
    values.forEach(encoder::addParam);
    return encoder.toString();
  }
}
