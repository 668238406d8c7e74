package dev.weft.planner.function;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Utf8;
import com.google.common.collect.Comparators;
import dev.weft.block.collation.Collation;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.Type;
import dev.weft.block.type.Types;
import dev.weft.block.type.Value;
import dev.weft.plan.expression.Kernel;
import dev.weft.planner.logical.CollationKeys;
import dev.weft.planner.logical.Declared;
import dev.weft.planner.logical.Numbers;
import dev.weft.planner.logical.Scalar;
import dev.weft.planner.logical.Scalars;
import dev.weft.planner.logical.Variable;
import dev.weft.sql.mysql.MySqlType;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Derives each text's collation as MySQL does, and writes what compares text as bytes that compare
 * so.
 */
public final class Collations {
  /**
   * Parts a key from its text. It sorts below whatever a longer key goes on with, and no UTF-8 has
   * its last byte.
   */
  private static final byte[] AFTER_KEY = {0, -1};

  private final Coercions coercions;
  private final EngineCalls engine;
  private final Supplier<Collation> ofLiterals;

  /** By identity, since a constant that was folded from a call may differ from an equal literal. */
  private final IdentityHashMap<Scalar, Declared> known = new IdentityHashMap<>();

  Collations(Coercions coercions, EngineCalls engine, Supplier<Collation> ofLiterals) {
    this.coercions = coercions;
    this.engine = engine;
    this.ofLiterals = ofLiterals;
  }

  public Declared of(Scalar value) {
    if (value instanceof Variable variable) {
      Declared declared = variable.declared();
      return declared != null
          ? declared
          : Coercions.isText(value.type()) ? Declared.BYTES : Declared.NOTHING;
    }
    if (!Coercions.isText(value.type()) || Scalars.isNull(value)) {
      return new Declared(MySqlValues.typeOf(value), null, Declared.NOTHING.coercibility(), null);
    }
    Declared declared = known.get(value);
    if (declared == null) {
      declared = derive(value);
      known.put(value, declared);
    }
    return declared;
  }

  /** For a value that is any one of these. */
  public Declared ofAny(List<? extends Scalar> values) {
    return values.stream()
        .filter(value -> !Scalars.isNull(value) && !(value.type() instanceof Type.Nothing))
        .map(this::of)
        .reduce(Declared::or)
        .orElse(Declared.NOTHING);
  }

  private Declared derive(Scalar text) {
    List<Scalar> arguments = text.arguments();
    if (text instanceof Scalar.Constant(Value value, Type type)) {
      return new Declared(
          null,
          ofLiterals.get(),
          Declared.OF_LITERAL,
          type instanceof Type.Text && Utf8.isWellFormed(((Value.Bytes) value).bytes())
              ? Set.of(value.toString())
              : null);
    }
    if (Scalars.is(text, Kernel.COLLATE)) {
      return new Declared(
          null,
          CollationKeys.collation(text),
          Numbers.valueOf(arguments.getLast()).orElseThrow().intValue(),
          of(arguments.getFirst()).values());
    }
    if (Scalars.is(text, Kernel.COLLATION_KEY) || Scalars.is(text, Kernel.COLLATION_FOLD)) {
      return Declared.BYTES;
    }
    List<Scalar> choices = MySqlValues.choices(text);
    Declared derived =
        choices.isEmpty()
            ? computedFrom(
                arguments, text instanceof Scalar.EngineCall call && call.formula() == null)
            : ofAny(choices);
    MySqlType type = MySqlValues.typeOf(text);
    return new Declared(
        type,
        type != null && type.name() == MySqlType.Name.TIME ? null : derived.collation(),
        derived.coercibility(),
        Scalars.is(text, Kernel.CONCATENATE)
                && arguments.stream()
                    .allMatch(part -> part instanceof Scalar.Constant && of(part).values() != null)
            ? Set.of(
                arguments.stream()
                    .map(part -> ((Scalar.Constant) part).value().toString())
                    .collect(Collectors.joining()))
            : derived.values());
  }

  /**
   * @param ofClickHouse whether the function is ClickHouse's own, whose text is a String unless a
   *     column gives it a collation
   */
  private Declared computedFrom(List<Scalar> arguments, boolean ofClickHouse) {
    Declared merged =
        arguments.stream()
            .filter(argument -> !(argument instanceof Scalar.Lambda))
            .map(
                argument ->
                    Coercions.isText(argument.type())
                            || Numbers.isAnyNumber(argument.type())
                            || Coercions.isTemporal(argument.type())
                            || Scalars.isNull(argument)
                        ? of(argument)
                        : Declared.BYTES)
            .reduce(Declared.NOTHING, Declared::or);
    return merged.coercibility() < Declared.OF_LITERAL
        ? merged.changed()
        : ofClickHouse ? Declared.BYTES : literal();
  }

  Declared literal() {
    return Declared.text(ofLiterals.get(), Declared.OF_LITERAL);
  }

  /** Gives a call's result a collation that its form does not show. */
  Scalar declaring(Scalar result, Declared declared) {
    // The result may be one of the call's arguments, which keeps its own.
    Scalar own =
        switch (result) {
          case Scalar.Constant(Value value, Type type) -> new Scalar.Constant(value, type);
          case Scalar.Call(Kernel kernel, List<Scalar> arguments, Type type) ->
              new Scalar.Call(kernel, arguments, type);
          default -> result;
        };
    known.put(own, declared);
    return own;
  }

  /** A call that was folded keeps the collation of its arguments. */
  Scalar afterCall(Scalar result, List<Scalar> arguments) {
    if (!(result instanceof Scalar.Constant(Value.Bytes _, Type.Text _))
        || known.containsKey(result)) {
      return result;
    }
    Declared merged = computedFrom(arguments, false);
    return merged.equals(literal()) ? result : declaring(result, merged);
  }

  /**
   * For COLLATE, and for the casts that choose a character set. Without a name it is the
   * connection's, which a String does not take.
   */
  Scalar collate(Scalar value, String name, int coercibility) {
    Scalar text = coercions.cast(value, Types.STRING);
    Collation had = of(text).collation();
    if (name.isEmpty()
        && !MySqlTimes.isTime(text)
        && (had == Collation.OF_STRING || of(text).equals(literal()))) {
      return text;
    }
    Collation wanted = name.isEmpty() ? ofLiterals.get() : Collation.named(name);
    return Scalars.call(
        Kernel.COLLATE,
        Types.STRING,
        recoded(text, wanted),
        Scalars.string(wanted.sql()),
        Scalars.integer(coercibility));
  }

  private Scalar recoded(Scalar text, Collation wanted) {
    return MySqlCharacterSets.recoded(text, wanted, this, engine);
  }

  /** Equal for two values exactly if they are equal in MySQL. */
  public Scalar groupKey(Scalar value) {
    return value.type() instanceof Type.Text && !MySqlValues.is(value, MySqlType.Name.SET)
        ? key(value)
        : value;
  }

  /** Sorts as the value does in MySQL. */
  public Scalar orderKey(Scalar value) {
    if (MySqlValues.is(value, MySqlType.Name.SET)) {
      return MySqlValues.bitsOfSet(engine, value);
    }
    return MySqlTimes.isTime(value) ? MySqlTimes.microsOfTime(engine, value) : groupKey(value);
  }

  private Scalar key(Scalar text) {
    Declared declared = of(text);
    Collation collation = declared.collation();
    return collation == null
            || collation.comparesBytes()
            || text instanceof Scalar.Constant
            || sortsAsBytes(declared.values(), collation)
        ? text
        : CollationKeys.key(text, collation);
  }

  /**
   * The least or the greatest of some values, by an aggregate that knows only bytes and numbers.
   */
  Scalar extreme(Scalar value, UnaryOperator<Scalar> aggregate) {
    if (MySqlTimes.isTime(value)) {
      return MySqlTimes.of(
          engine,
          aggregate.apply(MySqlTimes.microsOfTime(engine, value)),
          requireNonNull(MySqlValues.typeOf(value)).fractionDigits());
    }
    Scalar key = value.type() instanceof Type.Text ? key(value) : value;
    if (key.equals(value)) {
      return aggregate.apply(value);
    }
    Scalar mark = new Scalar.Constant(new Value.Bytes(AFTER_KEY), Types.STRING);
    Scalar both = aggregate.apply(Scalars.call(Kernel.CONCATENATE, Types.STRING, key, mark, value));
    return declaring(
        engine.formula("text", "substring($1, position($1, $2) + 2)", both, mark),
        of(value).changed());
  }

  /** The two sides of a comparison of texts, in a form that compares right without a collation. */
  List<Scalar> comparable(boolean equality, Scalar left, Scalar right) {
    Collation collation = common(left, right);
    if (collation.comparesBytes()) {
      return Stream.of(left, right)
          .map(
              side ->
                  MySqlValues.is(side, MySqlType.Name.BINARY)
                      ? coercions.text(side)
                      : CollationKeys.key(recoded(side, collation), collation))
          .toList();
    }
    if (left.type() instanceof Type.Enumeration
        && (coercions.mysql() == null || equality)
        && left.type().equals(right.type())
        && MySqlValues.typeOf(left) != null) {
      return List.of(left, right);
    }
    if (equality || coercions.mysql() == null) {
      Optional<List<Scalar>> byMember =
          member(left, right, collation)
              .map(name -> List.of(left, name))
              .or(() -> member(right, left, collation).map(name -> List.of(name, right)));
      if (byMember.isPresent()) {
        return byMember.get();
      }
    }
    Collation needed =
        equality && (isApart(left, collation) || isApart(right, collation))
            ? Collation.UTF8MB4_BIN
            : collation;
    Collation used =
        sortsAsBytes(of(left).or(of(right)).values(), collation)
            ? Collation.BINARY
            : collation.folds() ? needed : collation;
    return Stream.of(left, right)
        .map(side -> CollationKeys.key(coercions.text(side), used))
        .toList();
  }

  /** A text and what is sought in it, in a form in which equal characters are the same. */
  List<Scalar> searchable(Scalar text, Scalar sought) {
    Collation collation = common(text, sought);
    return Stream.of(text, sought)
        .map(
            side ->
                CollationKeys.folded(
                    recoded(coercions.text(side), collation),
                    isApart(sought, collation) ? Collation.BINARY : collation))
        .toList();
  }

  Collation common(Scalar left, Scalar right) {
    Declared first = of(coercions.text(left));
    Declared second = of(coercions.text(right));
    return first
        .beside(second)
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.MIXED_COLLATIONS,
                    "Illegal mix of collations: %s and %s; choose one with COLLATE"
                        .formatted(
                            requireNonNull(first.collation()).sql(),
                            requireNonNull(second.collation()).sql())));
  }

  /** The name of the one member of an ENUM that a constant equals. */
  private static Optional<Scalar> member(Scalar value, Scalar other, Collation collation) {
    if (!(value.type() instanceof Type.Enumeration(_, List<String> names, _))
        || !(other instanceof Scalar.Constant(Value.Bytes(byte[] text), Type.Text _))) {
      return Optional.empty();
    }
    byte[] key = collation.key(text);
    List<String> equal =
        names.stream()
            .filter(name -> Arrays.equals(collation.key(name.getBytes(UTF_8)), key))
            .toList();
    return equal.size() == 1 ? Optional.of(Scalars.string(equal.getFirst())) : Optional.empty();
  }

  private static boolean isApart(Scalar text, Collation collation) {
    return text instanceof Scalar.Constant(Value.Bytes bytes, Type.Text _)
        && collation.setsApart(bytes.toString());
  }

  /** Labels such as those of a CASE or of a UNION's branches mostly need no key. */
  private static boolean sortsAsBytes(@Nullable Set<String> values, Collation collation) {
    return values != null
        && Comparators.isInStrictOrder(
            values.stream()
                .map(value -> value.getBytes(UTF_8))
                .sorted(Arrays::compareUnsigned)
                .map(collation::key)
                .toList(),
            Arrays::compareUnsigned);
  }
}
