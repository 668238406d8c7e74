package dev.weft.ittests;

import java.util.HashMap;
import java.util.Map;

/** Which engine runs a statement, and with which meaning. */
public enum Mode {
  OWN_ENGINE("0", "clickhouse"),
  /** On the stages if the query gets a plan. */
  CLICKHOUSE("1", "clickhouse"),
  STANDARD("1", "standard");

  private final String engine;
  private final String dialect;

  Mode(String engine, String dialect) {
    this.engine = engine;
    this.dialect = dialect;
  }

  /** For the HTTP port, with further names and values in turn. */
  public Map<String, String> parameters(String... others) {
    Map<String, String> all =
        new HashMap<>(Map.of("use_mpp_engine", engine, "sql_dialect", dialect));
    for (int name = 0; name < others.length; name += 2) {
      all.put(others[name], others[name + 1]);
    }
    return all;
  }

  /** For a URL. */
  public String query() {
    return "use_mpp_engine=" + engine + "&sql_dialect=" + dialect;
  }

  /** For SET or SETTINGS. */
  public String assignments() {
    return "use_mpp_engine = " + engine + ", sql_dialect = '" + dialect + "'";
  }
}
