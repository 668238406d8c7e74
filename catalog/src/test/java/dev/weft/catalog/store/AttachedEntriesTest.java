package dev.weft.catalog.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.catalog.AttachedCluster;
import dev.weft.catalog.AttachedStorage;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** What format 1 of the catalog has of an attached cluster. */
class AttachedEntriesTest {
  @Test
  void aClusterWithoutAZoneIsInUtc() throws IOException {
    String json =
        """
        {"name":"main","servers":[{"shard":0,"weight":1,"host":"a","port":9000,"url":"http://a:8123"}],"missed":[]}""";
    assertThat(StoredJson.read(json.getBytes(UTF_8), AttachedCluster.class).zone())
        .isEqualTo("UTC");
  }

  @Test
  void aReplicatedTableStaysWithinItsShards() throws IOException {
    String json =
        """
        {"database":"d","table":"t","claim":null,"misplaced":"","checkedParts":{},"problem":"","replicated":true,"paired":true}""";
    AttachedStorage adoption = StoredJson.read(json.getBytes(UTF_8), AttachedStorage.class);
    assertThat(adoption.replicated()).isTrue();
    assertThat(adoption.spansShards()).isFalse();
  }
}
