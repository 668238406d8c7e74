package dev.weft.planner.print;

import static java.util.Objects.requireNonNull;

import dev.weft.catalog.AttachedStorage;
import dev.weft.catalog.Distribution;
import dev.weft.catalog.Table;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.outside.SourceReads;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Marks the holes of a template in SQL while it is being written. The marks are control characters,
 * which {@link SqlText} never lets through, so no user's text can be taken for one.
 */
final class Placeholders {
  private static final char EDGE = 1;

  private Placeholders() {}

  static String table(Table table) {
    if (table.source().isPresent()) {
      return hole('O', "");
    }
    if (table.adoption() != null) {
      return hole('A', Long.toString(table.id()));
    }
    return hole(
        table.distribution() instanceof Distribution.Broadcast ? 'B' : 'T',
        Long.toString(table.id()));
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
      case 'A' ->
          adopted(
              Relations.scans(relation)
                  .map(Relation.Scan::table)
                  .filter(table -> table.id() == Long.parseLong(content))
                  .findFirst()
                  .orElseThrow());
      case 'O' -> new SqlTemplate.Outside(SourceReads.of(relation));
      case 'T', 'B' -> new SqlTemplate.Table(Long.parseLong(content), kind == 'B');
      case 'P' -> new SqlTemplate.Parameter(Integer.parseInt(content));
      case 'K', 'S' ->
          new SqlTemplate.KeyTest(
              Integer.parseInt(content.substring(0, content.indexOf(' '))),
              content.substring(content.indexOf(' ') + 1),
              kind == 'S');
      default -> new SqlTemplate.Input();
    };
  }

  private static SqlTemplate.Part adopted(Table table) {
    AttachedStorage adoption = requireNonNull(table.adoption());
    Distribution layout = table.distribution();
    return new SqlTemplate.ServerTable(
        adoption.database(),
        adoption.table(),
        table.shownName(),
        layout instanceof Distribution.Sharded || layout instanceof Distribution.Random,
        layout instanceof Distribution.Sharded ? adoption.checkedParts() : Map.of());
  }
}
