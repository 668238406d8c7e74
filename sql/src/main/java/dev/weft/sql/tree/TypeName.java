package dev.weft.sql.tree;

import dev.weft.sql.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A type, or a codec, as it was written. ClickHouse is the judge of what it means.
 *
 * @param name its first word
 * @param arguments the literals and the words in its brackets, each word as a type; null without
 *     brackets
 * @param unsigned whether UNSIGNED or ZEROFILL follows
 */
public record TypeName(Span span, String name, @Nullable List<Node> arguments, boolean unsigned)
    implements Node {
  public boolean is(String word) {
    return name.equalsIgnoreCase(word);
  }

  /** The arguments' texts, if all are literals of this kind. */
  public Optional<List<String>> literals(Expression.Literal.Kind kind) {
    List<String> texts = new ArrayList<>();
    for (Node argument : Objects.requireNonNullElse(arguments, List.<Node>of())) {
      if (!(argument instanceof Expression.Literal literal) || literal.kind() != kind) {
        return Optional.empty();
      }
      texts.add(literal.text());
    }
    return Optional.of(texts);
  }
}
