package dev.weft.plan.statement;

import java.util.List;

/** One item of a SET statement. The name has no scope and no {@code @@}. */
public record Assignment(String name, Term value) {
  public sealed interface Term {
    /** A number, a string or a word. NULL is the empty text. */
    record Constant(String text) implements Term {}

    /** The value that the session began with. */
    record Default() implements Term {}

    /** By its name as lexed. */
    record Variable(String name) implements Term {}

    record Concatenation(List<Term> parts) implements Term {}
  }
}
