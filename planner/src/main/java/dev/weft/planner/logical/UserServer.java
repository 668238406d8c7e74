package dev.weft.planner.logical;

import dev.weft.block.type.Value;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * An attached server, as the session's user and in the session's database. It knows what the
 * master's own ClickHouse does not: the cluster's dictionaries, SQL functions and parameterized
 * views.
 */
@FunctionalInterface
public interface UserServer {
  /** {@code dictGet} and its family, which only a server can compute. */
  Pattern DICTIONARY_FUNCTION = Pattern.compile("dict(Get\\w*|Has|IsIn)");

  List<List<Value>> rows(String sql, Map<String, String> settings);

  static boolean readsDictionary(String function) {
    return DICTIONARY_FUNCTION.matcher(function).matches();
  }

  static boolean readsDictionary(Scalar scalar) {
    return Scalars.contains(
        scalar, part -> part instanceof Scalar.EngineCall call && readsDictionary(call.name()));
  }
}
