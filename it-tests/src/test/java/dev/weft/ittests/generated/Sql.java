package dev.weft.ittests.generated;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A piece of a query, as Weft and as the oracle must read it to mean the same. In the two
 * templates, {@code $0} to {@code $9} stand for the parts.
 *
 * @param simpler what may take this piece's place when a query is shrunk
 */
record Sql(String weftTemplate, String oracleTemplate, List<Sql> parts, List<Sql> simpler) {
  static final Sql EMPTY = of("");

  private static final Pattern HOLE = Pattern.compile("\\$(\\d)");

  static Sql of(String template, Sql... parts) {
    return twice(template, template, parts);
  }

  static Sql twice(String weft, String oracle, Sql... parts) {
    return new Sql(weft, oracle, List.of(parts), List.of());
  }

  /** A list with commas, which shrinking may shorten. */
  static Sql list(List<Sql> items) {
    return items.stream()
        .reduce((left, right) -> of("$0, $1", left, right).or(List.of(left, right)))
        .orElse(EMPTY);
  }

  /** A clause that shrinking may drop. */
  static Sql optional(String template, Sql... parts) {
    return of(template, parts).or(List.of(EMPTY));
  }

  Sql or(List<Sql> replacements) {
    return new Sql(weftTemplate, oracleTemplate, parts, replacements);
  }

  /** The same text, safe from shrinking: for what keeps an answer determined. */
  Sql frozen() {
    return twice(weft(), oracle());
  }

  String weft() {
    return fill(weftTemplate, Sql::weft);
  }

  String oracle() {
    return fill(oracleTemplate, Sql::oracle);
  }

  private String fill(String template, Function<Sql, String> print) {
    return HOLE.matcher(template)
        .replaceAll(
            hole ->
                Matcher.quoteReplacement(print.apply(parts.get(Integer.parseInt(hole.group(1))))));
  }

  /** Every text that one replacement makes of this, the outermost first. Not all are valid. */
  List<Sql> reductions() {
    List<Sql> reductions = new ArrayList<>(simpler);
    for (int index = 0; index < parts.size(); index++) {
      for (Sql part : parts.get(index).reductions()) {
        List<Sql> changed = new ArrayList<>(parts);
        changed.set(index, part);
        reductions.add(new Sql(weftTemplate, oracleTemplate, changed, simpler));
      }
    }
    return reductions;
  }
}
