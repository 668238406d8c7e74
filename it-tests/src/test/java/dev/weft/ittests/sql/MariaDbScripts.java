package dev.weft.ittests.sql;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Reads the files under {@code mariadb/}. A file has paragraphs of one statement a line. A line
 * such as {@code ?1 a ; b} makes the paragraph's statements run once with each of those in place of
 * {@code ?1}.
 */
final class MariaDbScripts {
  private MariaDbScripts() {}

  static List<String> statements(Path file) throws IOException {
    List<String> all = new ArrayList<>();
    for (String paragraph : Splitter.on("\n\n").split(Files.readString(file))) {
      List<String> lines = paragraph.lines().filter(line -> !line.startsWith("#")).toList();
      Predicate<String> isList = Pattern.compile("\\?\\d .*").asMatchPredicate();
      List<String> statements = lines.stream().filter(isList.negate()).toList();
      for (String line : lines.stream().filter(isList).toList()) {
        List<String> pattern = statements;
        statements =
            Splitter.on(" ; ")
                .splitToStream(line.substring(3))
                .flatMap(
                    value -> pattern.stream().map(sql -> sql.replace(line.substring(0, 2), value)))
                .toList();
      }
      all.addAll(statements);
    }
    return all;
  }
}
