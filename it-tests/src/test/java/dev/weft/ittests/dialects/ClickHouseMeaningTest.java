package dev.weft.ittests.dialects;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ckbridge.Engine;
import dev.weft.ckbridge.EngineCall;
import dev.weft.ckbridge.embedded.EmbeddedEngine;
import dev.weft.plan.trust.Login;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Queries that the standard would answer otherwise, or refuse, against a ClickHouse that holds all
 * rows.
 */
class ClickHouseMeaningTest {
  private static final String DATABASE = "meaning";
  private static final String FORMAT = "TSVWithNamesAndTypes";
  private static final EngineCall CALL =
      new EngineCall(DATABASE, Login.DEFAULT, DATABASE, Map.of("max_threads", "1"), List.of());

  private static final List<String> TABLES =
      List.of(
          "boats (id UInt32, name String, crew Nested(role String, age UInt8), mark String MATERIALIZED substring(name, 1, 1), gear Map(String, UInt8))",
          "trips (id UInt32, boat UInt32, left DateTime('America/Halifax'), fish Int16, grams UInt256, worth Decimal(76, 30))",
          "tides (id UInt32, mark String, at DateTime('America/Halifax'), height Float32)",
          "wrecks (id UInt32, sunk Date)");

  private static final List<String> INSERTS =
      List.of(
          "INSERT INTO boats VALUES (1, 'Alba', ['cook', 'mate'], [30, 41], {'net': 2}), (2, 'Brit', [], [], {}), (3, 'Anka', ['mate'], [19], {'rod': 1, 'net': 1}), (9, 'Cora', ['cook'], [55], {})",
          "INSERT INTO trips SELECT number, 1 + number % 3, 1730500000 + 9000 * number, number * 7 % 23, bitShiftLeft(toUInt256(number), 200), toDecimal256(number, 30) / 8 FROM numbers(40)",
          "INSERT INTO tides SELECT number, ['A', 'B'][1 + number % 2], 1730520000 + 20000 * number, number / 4 FROM numbers(12)");

  private static Engine oracle;
  private static List<Client> clients;

  @BeforeAll
  static void createTables(@TempDir Path folder) {
    oracle = EmbeddedEngine.open(folder, 1L << 30, 1);
    oracle.execute(EngineCall.internal(), "CREATE DATABASE " + DATABASE);
    clients = List.of(Client.on(false, DATABASE), Client.on(true, DATABASE));
    for (String table : TABLES) {
      String create = "CREATE TABLE " + table + " ENGINE = MergeTree ORDER BY id";
      oracle.execute(CALL, create);
      clients.forEach(client -> client.run(create + " SETTINGS distribution = 'hash(id)'"));
    }
    for (String insert : INSERTS) {
      oracle.execute(CALL, insert);
      clients.forEach(client -> client.run(insert));
    }
  }

  @AfterAll
  static void close() {
    oracle.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT name, crew.role, crew.age FROM boats LEFT ARRAY JOIN crew ORDER BY ALL",
        "SELECT hand.role, sum(hand.age) FROM boats ARRAY JOIN crew AS hand GROUP BY ALL ORDER BY ALL",
        "SELECT gear.keys, crew.age.size0 FROM boats ORDER BY id",
        "SELECT quantile(0.25)(caught), median(trips) FROM (SELECT sum(fish) AS caught, count() AS trips FROM trips GROUP BY boat % 2)",
        "SELECT addHours(min(left), sum(fish)), arrayAvg([0.5, 0.75, max(fish)]), L1Distance([1.0, 0.5], [min(fish), 2]) FROM trips",
        "SELECT * FROM (SELECT * FROM (SELECT boat, id FROM trips ORDER BY fish DESC, id) LIMIT 2 BY boat) ORDER BY ALL",
        "SELECT boat, groupArray(3)(id), any(fish) FROM (SELECT * FROM trips ORDER BY fish, id DESC) GROUP BY boat ORDER BY boat",
        "SELECT intDiv(fish, 10) AS fish, count() FROM trips WHERE fish < 2 GROUP BY fish ORDER BY fish",
        "SELECT mark, count() FROM tides FULL JOIN boats USING (mark) GROUP BY mark ORDER BY mark",
        "SELECT trips.id, height FROM trips ASOF LEFT JOIN tides ON boat % 2 = tides.id % 2 AND left < at ORDER BY 1",
        "SELECT id, uniq(fish) OVER (PARTITION BY boat ORDER BY id), lagInFrame(fish) OVER (ORDER BY left) FROM trips ORDER BY id",
        "SELECT count(), min(left) FROM trips WHERE left BETWEEN 1730610000 AND 1730700000",
        "SELECT boat, sum(grams), max(grams) * 3 - 1, sum(worth) FROM trips GROUP BY boat ORDER BY boat",
        "SELECT name FROM boats LEFT JOIN trips ON boat = boats.id WHERE toUInt32(left) = 0",
        "SELECT count() FROM trips WHERE toDate(left) > (SELECT max(sunk) FROM wrecks)",
        "SELECT boat, 'all' AS fleet, count() FROM trips GROUP BY boat, fleet WITH CUBE ORDER BY ALL",
        "SELECT * FROM (SELECT boat FROM trips INTERSECT DISTINCT SELECT id % 3 FROM tides) ORDER BY ALL",
        "SELECT count() FROM boats WHERE NOT EXISTS (SELECT 1 FROM wrecks)",
        "SELECT trips.id, tides.id FROM trips ASOF JOIN tides ON boat = tides.id AND left >= at ORDER BY 1",
        "SELECT count(), sum(boats.id) FROM trips FULL JOIN boats ON boat = boats.id AND has(if(boats.id > 1, crew.age, []), 19)",
        "SELECT count() FROM trips WHERE (nullIf(boat, 1), fish) NOT IN ((2, 7), (3, 14)) SETTINGS transform_null_in = 1",
        "SELECT min(sunk), sum(id), avg(id), any(toString(id)) FROM wrecks",
        "SELECT fish > 5, sum(boat = 1), toTypeName(NOT (fish > 5)) FROM trips GROUP BY 1 ORDER BY 1",
        "SELECT boat, arrayJoin(arraySort(groupUniqArray(fish % 3))) AS rest FROM trips GROUP BY boat ORDER BY ALL",
        "WITH RECURSIVE doubled AS (SELECT toUInt64(3) AS n UNION ALL SELECT n * 2 FROM doubled) SELECT n FROM doubled LIMIT 5",
        "WITH RECURSIVE later AS (SELECT toUInt64(max(id)) AS n FROM boats UNION ALL SELECT n + 2 FROM later) SELECT n FROM later LIMIT 4",
        "WITH fish * 2 AS twice, (SELECT count() FROM boats) AS fleet SELECT sum(twice) / fleet FROM trips",
        "SELECT * EXCEPT (grams, worth) APPLY max, COLUMNS('^f') APPLY sum FROM trips",
        "WITH busy AS (SELECT boat FROM trips) SELECT name FROM boats WHERE id NOT IN busy",
        "SELECT boat, count() FROM trips GROUP BY boat WITH TOTALS HAVING boat > 1 ORDER BY boat"
      })
  void givesWhatClickHouseGives(String query) {
    ByteArrayOutputStream expected = new ByteArrayOutputStream();
    oracle.format(CALL, query, FORMAT, expected);
    for (Client client : clients) {
      assertThat(client.ask(query, "mpp_fallback", "0", "default_format", FORMAT))
          .isEqualTo(expected.toString(UTF_8));
    }
  }
}
