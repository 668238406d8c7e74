package dev.weft.planner.desugar;

import dev.weft.block.error.ErrorCode;
import dev.weft.catalog.Names;
import dev.weft.planner.resolved.Term;
import dev.weft.sql.tree.Expression;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The expressions that {@code WITH expression AS name} has put in scope. Each use of one is
 * desugared anew.
 */
final class NamedExpressions {
  /**
   * As much as a statement may have. A chain of names that each use the last one twice grows
   * exponentially.
   */
  private static final long MOST_CHARACTERS = 16 << 20;

  /** What a use counts as beyond its text, which allows about 100,000 short ones. */
  private static final int CHARACTERS_OF_A_USE = 160;

  private record Scope(List<Expression.Aliased> own, @Nullable Scope outer) {}

  /** Those being put in place. None sees itself. */
  private final Set<Expression> open = Collections.newSetFromMap(new IdentityHashMap<>());

  private @Nullable Scope current;
  private long characters;

  /** Runs a step with these in scope too. */
  <T> T within(List<Expression> written, Supplier<T> step) {
    List<Expression.Aliased> own = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (Expression expression : written) {
      if (!(expression instanceof Expression.Aliased named)) {
        throw Desugarer.expected(expression, "a name after AS");
      }
      if (!names.add(named.alias())) {
        throw named
            .span()
            .error(ErrorCode.AMBIGUOUS_IDENTIFIER, "WITH defines " + named.alias() + " twice");
      }
      own.add(named);
    }
    return in(own.isEmpty() ? current : new Scope(own, current), step);
  }

  /**
   * Desugars the expression of this name, if it has one that is wanted, in the scope of its WITH.
   */
  Optional<Term> expand(
      String name, Predicate<Expression> wanted, Function<Expression, Term> desugar) {
    for (Scope scope = current; scope != null; scope = scope.outer()) {
      for (Expression.Aliased named : Names.matches(name, scope.own(), Expression.Aliased::alias)) {
        if (!open.contains(named)) {
          return wanted.test(named.value())
              ? Optional.of(expand(named, scope, desugar))
              : Optional.empty();
        }
      }
    }
    return Optional.empty();
  }

  boolean isExpanding() {
    return !open.isEmpty();
  }

  private Term expand(Expression.Aliased named, Scope scope, Function<Expression, Term> desugar) {
    characters += CHARACTERS_OF_A_USE + named.span().text().length();
    if (characters > MOST_CHARACTERS) {
      throw named
          .span()
          .error(ErrorCode.LIMIT_EXCEEDED, "The names of WITH stand for too long an expression");
    }
    open.add(named);
    Term.checkNesting(open.size(), Desugarer.place(named));
    Term term = in(scope, () -> desugar.apply(named.value()));
    open.remove(named);
    return term;
  }

  private <T> T in(@Nullable Scope scope, Supplier<T> step) {
    Scope outer = current;
    current = scope;
    T result = step.get();
    current = outer;
    return result;
  }
}
