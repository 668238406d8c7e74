package dev.weft.bench.workload;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The tables of product analytics. At scale 1 they have 12 million events over 60 days, 1.5 million
 * users and 80,000 products. Users, sites, pages and phrases are skewed.
 */
final class EventTables {
  private EventTables() {}

  static List<DeclaredTable> at(double scale) {
    long events = Math.round(12e6 * scale);
    long users = Math.round(1.5e6 * scale);
    long products = 80_000;
    return List.of(
        new DeclaredTable(
            "events",
            """
            (time DateTime, site UInt32, user UInt64, event LowCardinality(String), url String, referrer String, phrase String,
             product UInt32, price Decimal(10, 2), duration UInt32, country LowCardinality(String), device LowCardinality(String),
             INDEX by_product product TYPE bloom_filter GRANULARITY 1,
             PROJECTION daily (SELECT toDate(time), event, count(), sum(price) GROUP BY toDate(time), event))
            ENGINE = MergeTree PARTITION BY toYYYYMM(time) ORDER BY (site, time)""",
            """
            SELECT toDateTime('2024-03-01 00:00:00') + intDiv(number * 5184000, %1$d) AS time,
              toUInt32(2000 * pow(%4$s, 4)) AS site,
              intHash64(toUInt64(%2$d * pow(%5$s, 1.7))) AS user,
              ['view', 'search', 'cart', 'purchase', 'share'][1 + toUInt8(5 * pow(%6$s, 3))] AS event,
              concat('https://shop', toString(site %% 40), '.example/catalog/', hex(intHash32(toUInt64(%1$d * pow(%7$s, 5) / 30))), '?from=feed') AS url,
              if(%8$s < 0.4, '', concat('https://www.', ['search', 'social', 'news', 'mail'][1 + number %% 4], toString(toUInt32(500 * pow(%8$s, 8))), '.example/r/', toString(intHash32(number) %% 5000))) AS referrer,
              if(%9$s < 0.3, '', concat('buy ', lower(hex(intHash32(toUInt64(%1$d * pow(%9$s, 3))))))) AS phrase,
              toUInt32(%3$d * pow(%10$s, 2)) AS product,
              if(event = 'purchase', toDecimal64(intHash32(product) %% 20000, 2) / 100, toDecimal64(0, 2)) AS price,
              toUInt32(60000 * pow(%11$s, 6)) AS duration,
              concat('C', toString(toUInt8(60 * pow(user %% 1000 / 1000, 2)))) AS country,
              ['phone', 'desktop', 'tablet'][1 + toUInt8(3 * pow(%12$s, 2))] AS device
            FROM numbers(%1$d)"""
                .formatted(
                    Stream.concat(
                            Stream.of(events, users, products),
                            IntStream.range(0, 9).mapToObj(EventTables::uniform))
                        .toArray()),
            false),
        new DeclaredTable(
            "users",
            "(user UInt64, joined Date, plan LowCardinality(String), age UInt8, mail String) ENGINE = MergeTree ORDER BY user",
            """
            SELECT intHash64(number), toDate('2023-01-01') + intHash32(number) %% 480, ['free', 'plus', 'team'][1 + toUInt8(3 * pow(%2$s, 3))],
              16 + intHash32(number + 1) %% 60, concat('u', toString(number), '@post', toString(number %% 50), '.example')
            FROM numbers(%1$d)"""
                .formatted(users, uniform(20)),
            false),
        new DeclaredTable(
            "products",
            "(product UInt32, category LowCardinality(String), brand String, cost Decimal(10, 2)) ENGINE = MergeTree ORDER BY product",
            """
            SELECT number, concat('category ', toString(intHash32(number) %% 30)), concat('Brand ', toString(intHash32(number + 7) %% 900)), toDecimal64(intHash32(number) %% 20000, 2) / 160
            FROM numbers(%d)"""
                .formatted(products),
            true));
  }

  /** SQL for a number from 0 up to 1, which depends only on the row and the seed. */
  private static String uniform(int seed) {
    return "(intHash32(number * 32 + " + seed + ") / 4294967296)";
  }
}
