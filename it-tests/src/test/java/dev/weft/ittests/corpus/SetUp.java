package dev.weft.ittests.corpus;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A script's statements for each engine: without indexes, and with one INSERT for a table's rows.
 */
final class SetUp {
  private static final Pattern CREATE = Pattern.compile("CREATE TABLE (\\w+) ?\\((.*)\\)");
  private static final Pattern INSERT =
      Pattern.compile("INSERT INTO (\\w+) ?(?:\\((.*)\\) )?VALUES ?\\((.*)\\)");
  private static final Splitter COMMAS = Splitter.on(',').trimResults();

  private enum Type {
    INTEGER("Int32", "BIGINT"),
    FLOAT("Float64", "DOUBLE"),
    TEXT("String", "VARCHAR"),
    VARCHAR("String", "VARCHAR");

    final String weft;
    final String duck;

    Type(String weft, String duck) {
      this.weft = weft;
      this.duck = duck;
    }
  }

  final List<String> weft = new ArrayList<>();
  final List<String> duck = new ArrayList<>();

  private final Map<String, List<String>> columns = new HashMap<>();
  private final Map<String, List<String>> pendingRows = new LinkedHashMap<>();

  SetUp(List<String> statements, Random random) {
    for (String statement : statements) {
      Matcher create = CREATE.matcher(statement);
      Matcher insert = INSERT.matcher(statement);
      if (create.matches()) {
        create(create.group(1), create.group(2), random);
      } else if (insert.matches()) {
        addRow(insert.group(1), insert.group(2), COMMAS.splitToList(insert.group(3)));
      } else if (!statement.matches("CREATE (UNIQUE )?INDEX .*")) {
        flush();
        addToBoth(statement);
      }
    }
    flush();
  }

  private void create(String table, String definitions, Random random) {
    List<String> names = new ArrayList<>();
    StringJoiner forWeft = new StringJoiner(", ");
    StringJoiner forDuck = new StringJoiner(", ");
    for (String definition : COMMAS.split(definitions)) {
      List<String> words = Splitter.onPattern("[ (]+").splitToList(definition);
      Type type = Type.valueOf(words.get(1));
      names.add(words.getFirst());
      forWeft.add(words.getFirst() + " Nullable(" + type.weft + ")");
      forDuck.add(words.getFirst() + " " + type.duck);
    }
    columns.put(table, names);
    String buckets = ", buckets = " + random.nextInt(2, 4);
    String distribution =
        switch (random.nextInt(4)) {
          case 0 -> "'broadcast'";
          case 1 -> "'random'" + buckets;
          default -> "'hash(" + names.get(random.nextInt(2)) + ")'" + buckets;
        };
    weft.add(
        "CREATE TABLE %s (%s) ENGINE = MergeTree ORDER BY tuple() SETTINGS distribution = %s"
            .formatted(table, forWeft, distribution));
    duck.add("CREATE TABLE %s (%s)".formatted(table, forDuck));
  }

  private void addRow(String table, String named, List<String> values) {
    List<String> given = named == null ? columns.get(table) : COMMAS.splitToList(named);
    pendingRows
        .computeIfAbsent(table, _ -> new ArrayList<>())
        .add(
            columns.get(table).stream()
                .map(column -> values.get(given.indexOf(column)))
                .collect(Collectors.joining(", ", "(", ")")));
  }

  private void flush() {
    pendingRows.forEach(
        (table, rows) -> addToBoth("INSERT INTO " + table + " VALUES " + String.join(", ", rows)));
    pendingRows.clear();
  }

  private void addToBoth(String statement) {
    weft.add(statement);
    duck.add(statement);
  }
}
