package dev.weft.planner.logical;

import dev.weft.block.type.Value;
import dev.weft.catalog.Dictionary;
import java.util.List;
import java.util.Map;

/**
 * An attached server, as the session's user and in the session's database. It knows what the
 * master's own ClickHouse does not: the cluster's dictionaries, SQL functions and parameterized
 * views.
 */
@FunctionalInterface
public interface UserServer {

  List<List<Value>> rows(String sql, Map<String, String> settings);

  static boolean readsDictionary(String function) {
    return Dictionary.FUNCTION.matcher(function).matches();
  }

  static boolean readsDictionary(Scalar scalar) {
    return Scalars.contains(
        scalar, part -> part instanceof Scalar.EngineCall call && readsDictionary(call.name()));
  }

  /**
   * Whether only a server can compute it. The dictionaries of embedded nodes are in each node's own
   * ClickHouse.
   */
  static boolean isNeededBy(Scalar scalar) {
    return Scalars.contains(
        scalar,
        part ->
            part instanceof Scalar.EngineCall call
                && readsDictionary(call.name())
                && !(call.arguments().getFirst() instanceof Scalar.Constant name
                    && name.value().toString().startsWith(Dictionary.ENGINE_DATABASE + ".")));
  }
}
