package dev.weft.ittests.corpus;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * One file of the corpus, read as MySQL would read it, since that is the port's dialect. Its
 * statements only make and fill tables, so all of them can run before its queries.
 */
record Script(String name, List<String> statements, List<Question> questions) {
  private static final String ENGINE = "mysql";

  static Script read(String name) throws IOException {
    String text = Resources.toString(Resources.getResource(name), UTF_8).replace("\r", "");
    List<String> statements = new ArrayList<>();
    List<Question> questions = new ArrayList<>();
    for (String entry : Splitter.on("\n\n").split(text)) {
      List<String> lines =
          entry.lines().filter(line -> !line.isEmpty() && !line.startsWith("#")).toList();
      List<String> conditions =
          lines.stream().takeWhile(line -> line.matches("(skipif|onlyif) .*")).toList();
      if (lines.size() == conditions.size() || !conditions.stream().allMatch(Script::holds)) {
        continue;
      }
      List<String> head = words(lines.get(conditions.size()));
      List<String> body = lines.subList(conditions.size() + 1, lines.size());
      switch (head.getFirst()) {
        case "statement" -> statements.add(String.join(" ", body));
        case "query" -> {
          List<String> sql = body.stream().takeWhile(line -> !line.equals("----")).toList();
          questions.add(
              new Question(
                  String.join(" ", sql).strip().replaceAll("  +", " "),
                  head.get(1),
                  head.size() > 2 ? head.get(2) : "nosort",
                  body.stream().skip(sql.size() + 1L).toList()));
        }
        case "halt" -> {
          return new Script(name, statements, questions);
        }
        case "hash-threshold" -> {}
        default -> throw new IOException(name + " has an unknown entry: " + entry);
      }
    }
    return new Script(name, statements, questions);
  }

  private static boolean holds(String condition) {
    List<String> words = words(condition);
    return words.getFirst().equals("onlyif") == words.get(1).equals(ENGINE);
  }

  private static List<String> words(String line) {
    return Splitter.on(' ').omitEmptyStrings().splitToList(line);
  }

  /** With at most {@code count} of its queries, chosen at random. */
  Script sample(int count, Random random) {
    List<Question> shuffled = new ArrayList<>(questions);
    Collections.shuffle(shuffled, random);
    return new Script(
        name, statements, List.copyOf(shuffled.subList(0, Math.min(count, shuffled.size()))));
  }
}
