package dev.weft.ittests.generated;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * An expression, with what is known of its values. The generator writes no operation that could
 * overflow: whether one fails would hang on which rows an engine filters out first.
 *
 * @param bound the greatest finite magnitude; of a date or a time, in years from 2000
 * @param scale the most digits after the point: decimal ones, or a float's binary ones
 */
record Term(Sql sql, Kind kind, double bound, int scale) {
  /** An operation whose values are among those of its operands of the same kind. */
  static Term of(Kind kind, String template, Term... operands) {
    return twice(kind, template, template, operands);
  }

  static Term twice(Kind kind, String weft, String duck, Term... operands) {
    List<Term> alike = Stream.of(operands).filter(operand -> operand.kind == kind).toList();
    List<Sql> simpler = new ArrayList<>(sqlOf(alike));
    simpler.add(kind == Kind.BOOL ? Sql.of("TRUE") : kind.none().sql);
    return new Term(
        new Sql(weft, duck, sqlOf(List.of(operands)), simpler),
        kind,
        alike.stream().mapToDouble(Term::bound).max().orElse(0),
        alike.stream().mapToInt(Term::scale).max().orElse(0));
  }

  static List<Sql> sqlOf(List<Term> terms) {
    return terms.stream().map(Term::sql).toList();
  }

  Term within(double newBound, int newScale) {
    return new Term(sql, kind, newBound, newScale);
  }

  /** The same values under another text, such as a column's name. */
  Term spelt(Sql text) {
    return new Term(text, kind, bound, scale);
  }

  /** Converted for DuckDB alone, where Weft needs no cast. */
  Term as(Kind wanted) {
    return new Term(
        Sql.twice("$0", "CAST($0 AS " + wanted.duckType + ")", sql), wanted, bound, scale);
  }

  boolean cannotOverflow() {
    // Without a fraction, a decimal may be a UInt64 to Weft.
    boolean whole = kind == Kind.DECIMAL && scale == 0;
    return bound <= (whole ? Kind.INTEGER : kind).limit && scale <= 6;
  }
}
