package dev.weft.planner.print;

import dev.weft.plan.physical.SqlTemplate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Marks the holes of a template in SQL while it is being written. The marks are control characters,
 * which {@link SqlText} never lets through, so no user's text can be taken for one.
 */
final class Placeholders {
  private static final char EDGE = 1;

  private Placeholders() {}

  /**
   * @param scan its index among those of the statement
   */
  static String table(int scan) {
    return hole('T', Integer.toString(scan));
  }

  static String input() {
    return hole('I', "");
  }

  static String parameter(int slot) {
    return hole('P', Integer.toString(slot));
  }

  static String keyTest(int filter, String key, boolean sorted) {
    return hole(sorted ? 'S' : 'K', filter + " " + key);
  }

  private static String hole(char kind, String content) {
    return "" + EDGE + kind + content + EDGE;
  }

  /**
   * @param tables gives the parts that stand for a scan, by its index
   */
  static SqlTemplate template(String sql, IntFunction<List<SqlTemplate.Part>> tables) {
    List<SqlTemplate.Part> parts = new ArrayList<>();
    boolean inHole = false;
    for (String piece : sql.split(String.valueOf(EDGE), -1)) {
      if (inHole && piece.charAt(0) == 'T') {
        parts.addAll(tables.apply(Integer.parseInt(piece.substring(1))));
      } else {
        parts.add(inHole ? part(piece.charAt(0), piece.substring(1)) : new SqlTemplate.Text(piece));
      }
      inHole = !inHole;
    }
    return new SqlTemplate(parts);
  }

  private static SqlTemplate.Part part(char kind, String content) {
    return switch (kind) {
      case 'P' -> new SqlTemplate.Parameter(Integer.parseInt(content));
      case 'K', 'S' ->
          new SqlTemplate.KeyTest(
              Integer.parseInt(content.substring(0, content.indexOf(' '))),
              content.substring(content.indexOf(' ') + 1),
              kind == 'S');
      default -> new SqlTemplate.Input();
    };
  }
}
