package dev.weft.ittests.generated;

import dev.weft.bench.oracle.Answer;
import dev.weft.bench.oracle.DuckDbOracle;
import dev.weft.bench.oracle.Expectation;
import dev.weft.bench.run.WeftClient;
import dev.weft.ittests.Errors;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Asks Weft and DuckDB the same questions about one schema. It is for one thread. */
final class Judge implements AutoCloseable {
  static final String WRONG_ANSWER = "Wrong answer";

  private static final Pattern OVERFLOW = Pattern.compile("(?i)overflow|out of range");
  private static final int MOST_SHRINKING_STEPS = 250;

  sealed interface Verdict {}

  record Agreed(String on) implements Verdict {}

  /** DuckDB has no answer to give. */
  record Refused(String reason) implements Verdict {}

  /** Differences of one {@code kind} are likely to have one cause. */
  record Differed(String kind, String detail) implements Verdict {}

  private final Schema schema;
  private final Connection weft;
  private DuckDbOracle duck;

  Judge(Schema schema, Connection weft) throws SQLException {
    this.schema = schema;
    this.weft = weft;
    try (Statement statement = weft.createStatement()) {
      statement.execute(WeftClient.PRECISE_DIVISION);
    }
    duck = load();
  }

  private DuckDbOracle load() throws SQLException {
    DuckDbOracle oracle = DuckDbOracle.inMemory();
    oracle.execute("SET threads = 1");
    for (String statement : schema.duckStatements) {
      oracle.execute(statement);
    }
    return oracle;
  }

  Verdict judge(Sql query, String settings) throws SQLException {
    Expectation expected = null;
    try {
      expected = duck.expect(query.oracle());
    } catch (SQLException refusal) {
      if (!refusal.getMessage().contains("Overflow in")) {
        return refused(refusal);
      }
    }
    Answer answer;
    try {
      List<String> lines = query.weft().lines().toList();
      try (Statement statement = weft.createStatement()) {
        for (String change : lines.subList(0, lines.size() - 1)) {
          statement.execute(change);
        }
      }
      answer = Answer.of(weft, lines.getLast() + " SETTINGS " + settings);
    } catch (SQLException error) {
      return expected == null && OVERFLOW.matcher(error.getMessage()).find()
          ? new Agreed("an overflow")
          : new Differed(Errors.kind(error), error.getMessage());
    }
    if (expected == null) {
      return new Differed("No overflow", "DuckDB overflows");
    }
    Optional<String> mismatch = expected.mismatch(answer);
    if (mismatch.isEmpty()) {
      return new Agreed(expected.rows() == 0 ? "no rows" : "rows");
    }
    return agreesUnoptimized(query, answer)
        ? new Refused("Its optimizer changes its answer")
        : new Differed(WRONG_ANSWER, mismatch.get());
  }

  private boolean agreesUnoptimized(Sql query, Answer answer) throws SQLException {
    duck.execute("PRAGMA disable_optimizer");
    try {
      return duck.expect(query.oracle()).mismatch(answer).isEmpty();
    } catch (SQLException refusal) {
      refused(refusal);
      return false;
    } finally {
      duck.execute("PRAGMA enable_optimizer");
    }
  }

  private Refused refused(SQLException refusal) throws SQLException {
    // DuckDB's internal errors can leave its database unusable.
    if (refusal.getMessage().matches("(?s).*(INTERNAL|FATAL).*")) {
      duck.close();
      duck = load();
    }
    return new Refused(Errors.kind(refusal));
  }

  /** A shorter query that shows a difference of the same kind. */
  Sql shrink(Sql query, String settings, String kind) throws SQLException {
    Sql smallest = query;
    List<Sql> reductions = smallest.reductions();
    int next = 0;
    for (int step = 0; step < MOST_SHRINKING_STEPS && next < reductions.size(); step++) {
      Sql candidate = reductions.get(next);
      if (candidate.weft().length() < smallest.weft().length()
          && judge(candidate, settings) instanceof Differed differed
          && differed.kind.equals(kind)) {
        smallest = candidate;
        reductions = smallest.reductions();
        next = Math.max(0, next - 2);
      } else {
        next++;
      }
    }
    return smallest;
  }

  @Override
  public void close() throws SQLException {
    duck.close();
    weft.close();
  }
}
