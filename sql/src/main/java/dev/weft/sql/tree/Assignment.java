package dev.weft.sql.tree;

/** One item of a SET statement. The name has no scope and no {@code @}. */
public record Assignment(Scope scope, String name, Term value) {
  public enum Scope {
    SESSION,
    GLOBAL,
    /** A user variable. */
    USER
  }

  public sealed interface Term {
    /** A number, a string or a word. NULL is the empty text. */
    record Constant(String text) implements Term {}

    /** The value that a new session would have. */
    record Default() implements Term {}

    /** Any expression, in the statement's dialect. */
    record Computed(String sql) implements Term {}
  }
}
