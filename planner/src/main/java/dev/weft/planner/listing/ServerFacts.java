package dev.weft.planner.listing;

import com.google.common.base.Splitter;
import dev.weft.block.type.Value;
import dev.weft.catalog.Table;
import dev.weft.catalog.access.Privilege;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The rows of the listings that are the same for every catalog. */
final class ServerFacts {
  static final String CHARACTER_SET = "utf8mb4";
  static final String COLLATION = "utf8mb4_bin";

  private ServerFacts() {}

  static List<List<Value>> characterSets() {
    return List.of(
        Listing.row("binary", "binary", "Bytes", 1),
        Listing.row("utf8mb3", "utf8mb3_general_ci", "UTF-8", 3),
        Listing.row(CHARACTER_SET, COLLATION, "UTF-8", 4));
  }

  /** Those that Weft sends, and those that drivers ask for. All of them compare by bytes. */
  static List<List<Value>> collations() {
    return List.of(
        collation("binary", 63, true),
        collation("utf8mb3_bin", 83, false),
        collation("utf8mb3_general_ci", 33, true),
        collation("utf8mb3_unicode_ci", 192, false),
        collation("utf8mb4_0900_ai_ci", 255, false),
        collation("utf8mb4_0900_bin", 309, false),
        collation(COLLATION, 46, true),
        collation("utf8mb4_general_ci", 45, false),
        collation("utf8mb4_unicode_ci", 224, false));
  }

  private static List<Value> collation(String name, int id, boolean byDefault) {
    return Listing.row(
        name, name.replaceFirst("_.*", ""), id, byDefault ? "Yes" : "", "Yes", 1, "NO PAD");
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
