package dev.weft.planner.logical;

import dev.weft.block.collation.Collation;
import dev.weft.block.type.Types;
import dev.weft.plan.expression.Kernel;

/** Makes and reads the calls by which a plan obeys a collation. */
public final class CollationKeys {
  private CollationKeys() {}

  public static Scalar key(Scalar text, Collation collation) {
    return collation.comparesBytes() ? plain(text) : call(Kernel.COLLATION_KEY, text, collation);
  }

  public static Scalar folded(Scalar text, Collation collation) {
    return collation.folds() ? call(Kernel.COLLATION_FOLD, text, collation) : plain(text);
  }

  public static Collation collation(Scalar call) {
    return Collation.named(((Scalar.Constant) call.arguments().get(1)).value().toString());
  }

  /** The text of a key, which has about as many values; or any other scalar itself. */
  public static Scalar source(Scalar scalar) {
    return Scalars.is(scalar, Kernel.COLLATION_KEY) ? scalar.arguments().getFirst() : scalar;
  }

  /** Whether its SQL calls a function that only Weft's own engines have. */
  public static boolean needsOwnEngine(Scalar scalar) {
    return Scalars.contains(
        scalar,
        part ->
            (Scalars.is(part, Kernel.COLLATION_KEY) || Scalars.is(part, Kernel.COLLATION_FOLD))
                && collation(part).folds());
  }

  private static Scalar call(Kernel kernel, Scalar text, Collation collation) {
    return Scalars.call(
        kernel, Types.STRING, plain(text), Scalars.string(collation.canonical().sql()));
  }

  private static Scalar plain(Scalar text) {
    return Scalars.is(text, Kernel.COLLATE) ? plain(text.arguments().getFirst()) : text;
  }
}
