package dev.weft.planner.listing;

import com.google.common.base.Splitter;
import dev.weft.block.Field;
import dev.weft.block.type.Value;
import dev.weft.catalog.Names;
import dev.weft.plan.physical.PhysicalPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A virtual table whose rows the master knows: the result of a SHOW, or a table of
 * information_schema.
 */
public final class Listing {
  final List<Heading> headings;
  final List<List<Value>> rows;

  Listing(List<Heading> headings, List<List<Value>> rows) {
    this.headings = headings;
    this.rows = rows;
  }

  /** The headings are as {@link Heading#list} takes them. */
  Listing(String headings, List<List<Value>> rows) {
    this(Heading.list(headings), rows);
  }

  /** Each cell is a string, a whole number or null. */
  static List<Value> row(@Nullable Object... cells) {
    List<Value> row = new ArrayList<>();
    for (Object cell : cells) {
      row.add(
          switch (cell) {
            case null -> Value.NULL;
            case Number number -> Value.of(number.longValue());
            default -> Value.of((String) cell);
          });
    }
    return row;
  }

  /**
   * Some of the columns, each given as its name in any case or as {@code new+name:name}, where a
   * plus stands for a space.
   */
  Listing select(String columns) {
    List<Heading> chosen = new ArrayList<>();
    List<Integer> positions = new ArrayList<>();
    for (String column : Splitter.onPattern("\\s+").omitEmptyStrings().split(columns)) {
      List<String> names = Splitter.on(':').splitToList(column);
      Heading source = Names.matches(names.getLast(), headings, Heading::name).getFirst();
      positions.add(headings.indexOf(source));
      chosen.add(new Heading(names.getFirst().replace('+', ' '), source.kind()));
    }
    return new Listing(
        chosen, rows.stream().map(row -> positions.stream().map(row::get).toList()).toList());
  }

  /** The rows whose cell in this column is not NULL and passes the test. */
  Listing keep(int column, Predicate<String> test) {
    return new Listing(
        headings,
        rows.stream()
            .filter(
                row -> row.get(column) instanceof Value.Bytes text && test.test(text.toString()))
            .toList());
  }

  Listing limit(long count) {
    return new Listing(headings, rows.stream().limit(count).toList());
  }

  List<Field> fields() {
    return IntStream.range(0, headings.size())
        .mapToObj(
            index ->
                new Field(
                    headings.get(index).name(),
                    headings
                        .get(index)
                        .type()
                        .nullableIf(
                            rows.stream().anyMatch(row -> row.get(index).equals(Value.NULL)))))
        .toList();
  }

  PhysicalPlan plan(long catalogVersion) {
    return PhysicalPlan.ofRows(catalogVersion, fields(), rows);
  }
}
