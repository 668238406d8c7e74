package dev.weft.ittests.dialects;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.Attached;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A view means what it did in the dialect that made it, whoever reads it. */
class ViewDialectsTest {
  private static final List<String> DIALECTS = List.of("clickhouse", "standard", "mysql");

  /** ClickHouse pads with 0, and the standard with NULL. */
  private static final String UNMATCHED = "SELECT id, size FROM keys LEFT JOIN locks ON fits = id";

  private static Client create(boolean attached, String database) {
    Client client = Client.on(attached, database);
    client.run(
        "CREATE TABLE keys (id Int32) ENGINE = MergeTree ORDER BY id SETTINGS distribution = 'hash(id)'",
        "CREATE TABLE locks (fits Int32, size Int32) ENGINE = MergeTree ORDER BY fits SETTINGS distribution = 'hash(size)'",
        "INSERT INTO keys VALUES (1), (2)",
        "INSERT INTO locks VALUES (1, 30)");
    return client;
  }

  @Test
  void eachDialectReadsTheViewsOfTheOthers() {
    Client client = create(false, "crossing");
    for (String maker : DIALECTS) {
      assertThat(client.ask("CREATE VIEW by_" + maker + " AS " + UNMATCHED, "sql_dialect", maker))
          .isEmpty();
      for (String reader : DIALECTS) {
        String outer = maker + "_in_" + reader;
        assertThat(
                client.ask(
                    "CREATE VIEW " + outer + " AS SELECT * FROM by_" + maker,
                    "sql_dialect",
                    reader))
            .isEmpty();
        assertThat(List.of(read(client, "by_" + maker, reader), read(client, outer, maker)))
            .as(outer)
            .containsOnly(maker.equals("clickhouse") ? "1\t30\n2\t0\n" : "1\t30\n2\t\\N\n");
      }
    }
  }

  @Test
  void aServersViewKeepsClickHousesMeaning() {
    Client client = create(true, "serving");
    Attached.get()
        .servers()
        .runOnAll(
            "CREATE VIEW serving.padded AS SELECT id, size FROM serving.keys GLOBAL LEFT JOIN serving.locks ON fits = id",
            "CREATE VIEW serving.shadowed AS SELECT id * 0 AS id, toUInt8(sum(keys.id) + 255) AS size FROM serving.keys GROUP BY id");
    for (String view : List.of("padded", "shadowed")) {
      String expected =
          Attached.get().servers().run(0, "SELECT id, size FROM serving." + view + " ORDER BY id");
      for (String reader : DIALECTS) {
        assertThat(read(client, view, reader)).as("%s in %s", view, reader).isEqualTo(expected);
      }
    }
  }

  @Test
  void anAliasMayHaveTheNameOfAViewThatClickHouseCannotRead() {
    Client client = create(false, "naming");
    assertThat(
            client.ask(
                "CREATE VIEW total AS SELECT id, (SELECT GROUP_CONCAT(size SEPARATOR '+') FROM locks WHERE fits < id) AS sizes FROM keys",
                "sql_dialect",
                "mysql"))
        .isEmpty();
    assertThat(
            client.ask(
                "SELECT sum(id) AS total FROM keys HAVING total > 0 AND 3 IN (total) ORDER BY total",
                "use_mpp_engine",
                "0"))
        .isEqualTo("3\n");
  }

  private static String read(Client client, String view, String dialect) {
    return client.ask(
        "SELECT id, size FROM " + view + " ORDER BY id",
        "sql_dialect",
        dialect,
        "mpp_fallback",
        "0");
  }
}
