package dev.weft.planner;

import com.google.common.base.Preconditions;
import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.plan.trust.Login;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One case of a rule's golden file. Blank lines separate the cases.
 *
 * <pre>
 * # Applies: why. (Or "Does not apply: why.")
 * SET mpp_pushdown = scan       any number of settings
 * SELECT ...
 * ---- PUSH_DOWN_PREDICATES     a {@link Phase}, or EXPLAIN for the lowered plan
 * the plan after it
 * </pre>
 *
 * @param head the lines before the plan
 */
record RuleCase(List<String> head) {
  static final String APPLIES = "# Applies: ";
  static final String DOES_NOT_APPLY = "# Does not apply: ";
  private static final String MARKER = "---- ";
  private static final String SET = "SET ";

  static List<RuleCase> read(Path file) throws IOException {
    return Splitter.on("\n\n")
        .splitToStream(Files.readString(file).strip())
        .map(
            text -> {
              List<String> lines = text.lines().toList();
              int marker = Iterables.indexOf(lines, line -> line.startsWith(MARKER));
              Preconditions.checkState(marker > 0, "No phase is named in %s", text);
              return new RuleCase(lines.subList(0, marker + 1));
            })
        .toList();
  }

  String sql() {
    return head.stream()
        .filter(line -> Stream.of("#", SET, MARKER).noneMatch(line::startsWith))
        .collect(Collectors.joining("\n"));
  }

  /** Empty for EXPLAIN. */
  Optional<Phase> phase() {
    return Optional.of(head.getLast().substring(MARKER.length()))
        .filter(name -> !name.equals("EXPLAIN"))
        .map(Phase::valueOf);
  }

  SessionState session() {
    Settings settings = Settings.DEFAULTS.standard();
    for (String line : head) {
      if (line.startsWith(SET)) {
        List<String> sides = Splitter.on(" = ").splitToList(line.substring(SET.length()));
        settings = settings.with(sides.getFirst(), sides.getLast());
      }
    }
    return new SessionState(Login.DEFAULT, TestDatabase.SHOP.name(), settings);
  }
}
