package dev.weft.master;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.weft.plan.message.MasterReply;
import dev.weft.plan.message.ResultForm;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.planner.PlanTemplate;
import dev.weft.sql.text.Scripts;
import dev.weft.sql.tree.Expression.Literal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/**
 * Plans by their statements' text, less the literals that did not shape them. Which those are is
 * learnt by planning, so a lookup has two steps: the text without any literal says which are free,
 * and the others complete the key. Safe for many threads.
 */
final class PlanCache {
  /** A plan weighs its text's characters and a fixed part, which allows about 2,000 short ones. */
  private static final int MOST_WEIGHT = 4_000_000;

  private static final int PLAN_WEIGHT = 2_000;

  /** A statement gets another plan for literals that select far more rows, or far fewer. */
  private static final int MOST_VARIANTS = 8;

  /** What a plan depends on, besides its text and its {@link PlanBasis}. */
  record Context(SessionState session, ResultForm form) {}

  record Entry(PlanTemplate template, PlanBasis basis) {}

  /** The text is cut at some of its literals, each replaced by its kind. */
  private record Key(List<String> text, Context context) {
    int weight() {
      return PLAN_WEIGHT
          + context.session().settings().characters()
          + text.stream().mapToInt(piece -> piece.length() + 16).sum();
    }
  }

  private final Cache<Key, BitSet> freeLiterals =
      Caffeine.newBuilder()
          .maximumWeight(MOST_WEIGHT)
          .weigher((Key key, BitSet _) -> key.weight())
          .executor(Runnable::run)
          .build();
  private final Cache<Key, List<Entry>> plans =
      Caffeine.newBuilder()
          .maximumWeight(MOST_WEIGHT)
          .weigher((Key key, List<Entry> variants) -> key.weight() * variants.size())
          .executor(Runnable::run)
          .build();

  /**
   * A cached plan, or else a new one. Planning inside the cache would hold up other keys while
   * statistics are measured.
   *
   * @param anew whether the cached plans proved bad, and are to be replaced
   */
  MasterReply.Planned get(
      String sql,
      Context context,
      PlanningSnapshot seen,
      boolean anew,
      Function<List<Literal>, Entry> planner) {
    List<Literal> literals =
        Scripts.literals(sql, context.session().settings().get(Settings.SQL_DIALECT));
    Key shape = key(sql, literals, _ -> true, context);
    BitSet free = anew ? null : freeLiterals.getIfPresent(shape);
    List<Entry> variants =
        free == null ? null : plans.getIfPresent(key(sql, literals, free::get, context));
    for (Entry variant : variants == null ? List.<Entry>of() : variants) {
      Optional<MasterReply.Planned> served =
          variant.basis().holdsIn(seen) ? variant.template().serving(literals) : Optional.empty();
      if (served.isPresent()) {
        return served.get();
      }
    }
    Entry entry = planner.apply(literals);
    PlanTemplate made = entry.template();
    freeLiterals.put(shape, made.free());
    plans
        .asMap()
        .merge(
            key(sql, literals, made.free()::get, context),
            List.of(entry),
            (older, newer) ->
                Stream.concat(
                        newer.stream(), older.stream().filter(other -> other.basis().holdsIn(seen)))
                    .limit(MOST_VARIANTS)
                    .toList());
    return made.planned();
  }

  private static Key key(
      String sql, List<Literal> literals, IntPredicate leftOut, Context context) {
    List<String> pieces = new ArrayList<>();
    int start = 0;
    for (int index = 0; index < literals.size(); index++) {
      if (leftOut.test(index)) {
        pieces.add(sql.substring(start, literals.get(index).span().start()));
        pieces.add(literals.get(index).kind().name());
        start = literals.get(index).span().end();
      }
    }
    pieces.add(sql.substring(start));
    return new Key(pieces, context);
  }
}
