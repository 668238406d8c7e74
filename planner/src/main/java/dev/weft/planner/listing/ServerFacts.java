package dev.weft.planner.listing;

import com.google.common.base.Splitter;
import dev.weft.block.collation.CharacterSet;
import dev.weft.block.collation.Collation;
import dev.weft.block.type.Value;
import dev.weft.catalog.Table;
import dev.weft.catalog.access.Privilege;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The rows of the listings that are the same for every catalog. */
final class ServerFacts {
  static final String CHARACTER_SET = "utf8mb4";
  static final String COLLATION = Collation.SERVER.sql();

  private ServerFacts() {}

  static List<List<Value>> characterSets() {
    return Stream.of(CharacterSet.values())
        .sorted(Comparator.comparing(CharacterSet::sql))
        .map(
            set ->
                Listing.row(
                    set.sql(),
                    set.usualCollation().sql(),
                    set == CharacterSet.BINARY ? "Bytes" : "Stored as UTF-8",
                    set.widest()))
        .toList();
  }

  static List<List<Value>> collations() {
    return Stream.of(Collation.values())
        .sorted(Comparator.comparing(Collation::sql))
        .map(
            collation ->
                Listing.row(
                    collation.sql(),
                    collation.characterSet().sql(),
                    collation.id(),
                    collation.characterSet().usualCollation() == collation ? "Yes" : "",
                    "Yes",
                    1,
                    collation.pads() ? "PAD SPACE" : "NO PAD"))
        .toList();
  }

  static List<List<Value>> applicability() {
    return collations().stream().map(row -> row.subList(0, 2)).toList();
  }

  static List<List<Value>> engines() {
    return Table.ENGINES.stream()
        .map(
            engine ->
                Listing.row(
                    engine,
                    engine.equals("MergeTree") ? "DEFAULT" : "YES",
                    "ClickHouse's " + engine,
                    "NO",
                    "NO",
                    "NO"))
        .toList();
  }

  static List<List<Value>> plugins() {
    return Stream.of("caching_sha2_password", "mysql_native_password")
        .map(
            name ->
                Listing.row(
                    name,
                    "1.0",
                    "ACTIVE",
                    "AUTHENTICATION",
                    "1.0",
                    null,
                    null,
                    null,
                    "A way to log in",
                    "Apache-2.0",
                    "FORCE"))
        .toList();
  }

  /** The reserved words, which a name may not be without quotes. */
  static List<List<Value>> keywords() {
    return Splitter.onPattern("\\s+")
        .omitEmptyStrings()
        .splitToStream(
            """
            ALL AND ANTI ANY ARRAY AS ASC ASOF BETWEEN BY CASE CROSS DESC DISTINCT DIV ELSE END EXCEPT
            EXISTS FALSE FETCH FINAL FOR FORMAT FROM FULL GLOBAL GROUP HAVING ILIKE IN INNER INTERSECT
            INTERVAL INTO IS JOIN LATERAL LEFT LIKE LIMIT MOD NATURAL NOT NULL OFFSET ON OR ORDER OUTER
            OVER PREWHERE QUALIFY REGEXP RIGHT RLIKE SAMPLE SELECT SEMI SETTINGS THEN TRUE UNION USING
            VALUES WHEN WHERE WINDOW WITH XOR""")
        .map(word -> Listing.row(word, 1))
        .toList();
  }

  static Listing privileges() {
    return new Listing(
        "Privilege Context Comment",
        Arrays.stream(Privilege.values())
            .map(
                privilege ->
                    Listing.row(
                        privilege.sql(),
                        privilege.concernsTables() ? "Databases,Tables" : "Server Admin",
                        ""))
            .toList());
  }
}
