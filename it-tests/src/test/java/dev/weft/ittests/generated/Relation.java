package dev.weft.ittests.generated;

import java.util.List;

/**
 * A table, a query or a FROM clause.
 *
 * @param identity columns that tell every row from the others; empty if there are none
 * @param rows the most that it can have
 */
record Relation(Sql sql, List<Term> columns, List<Term> identity, double rows) {
  /** As an item of FROM. */
  Relation named(String alias) {
    return new Relation(
        Sql.of("$0 AS " + alias, sql), qualify(alias, columns), qualify(alias, identity), rows);
  }

  Relation spelt(Sql text) {
    return new Relation(text, columns, identity, rows);
  }

  Relation parenthesized() {
    return spelt(Sql.of("($0)", sql));
  }

  private static List<Term> qualify(String alias, List<Term> columns) {
    return columns.stream()
        .map(column -> column.spelt(Sql.of(alias + "." + column.sql().weft())))
        .toList();
  }
}
