package dev.weft.planner.print;

import dev.weft.catalog.Table;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.planner.logical.Relation;
import java.util.ArrayList;
import java.util.List;

/**
 * Marks the holes of a template in SQL while it is being written. The marks are control characters,
 * which {@link SqlText} never lets through, so no user's text can be taken for one.
 */
final class Placeholders {
  private static final char EDGE = 1;

  private Placeholders() {}

  static String table(Table table) {
    return hole('T', Long.toString(table.id()));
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

  static SqlTemplate template(String sql, Relation relation) {
    List<SqlTemplate.Part> parts = new ArrayList<>();
    for (String piece : sql.split(String.valueOf(EDGE), -1)) {
      parts.add(
          parts.size() % 2 == 0
              ? new SqlTemplate.Text(piece)
              : part(piece.charAt(0), piece.substring(1), relation));
    }
    return new SqlTemplate(parts);
  }

  private static SqlTemplate.Part part(char kind, String content, Relation relation) {
    return switch (kind) {
      case 'T' -> TableReferences.of(relation, Long.parseLong(content));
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
