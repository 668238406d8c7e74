package dev.weft.master.attached;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.catalog.Server;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplicationTest {
  /** Each server is its shard, its path, its replica's name and those that Keeper lists. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0::: 0::: 1:::                             | NONE
          0:/a:x: 0:/b:y: 1:/c:z:                    | NONE
          0:/1:x: 0:/1:y: 1:/2:x:                    | WITHIN_SHARDS
          0:/t:x:xyz 0:/t:y:xyz 1:/t:z:xyz           | ACROSS_SHARDS
          0:/t:x:x 1:/t:y:xy                         | ACROSS_SHARDS
          0:/t:x:xy 0:/t:y:xy 1:/t:x:xy 1:/t:y:xy    | WITHIN_SHARDS
          0:/t:x:xy 0:/t:y:xy 1:/t:z:z               | WITHIN_SHARDS
          0:/t:x: 1:/t:y:                            | IRREGULAR
          0:/t:x:xy 1:/t:y:xy 2:/u:z:z               | IRREGULAR
          0:/1:x: 0:/1:y: 1::: 1:::                  | IRREGULAR
          """)
  void keeperPathsSayHowFarAChangeGoes(String servers, Replication expected) {
    Map<Server, Replication.Replica> replicas = new HashMap<>();
    for (String server : servers.split(" ", -1)) {
      List<String> facts = List.of(server.split(":", -1));
      replicas.put(
          new Server(Integer.parseInt(facts.get(0)), 1, "host", replicas.size(), ""),
          new Replication.Replica(
              facts.get(1),
              facts.get(2),
              Set.copyOf(facts.get(3).chars().mapToObj(Character::toString).toList())));
    }
    assertThat(Replication.of(replicas)).isEqualTo(expected);
  }
}
