package dev.weft.ckbridge.attached;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.block.type.ServerZone;
import dev.weft.catalog.AttachedCluster;
import dev.weft.ckbridge.server.ServerAccess;
import dev.weft.ckbridge.server.ServerEngine;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the {@link ServerZone} that a starting process takes from the attached servers. */
public final class ServerZones {
  private ServerZones() {}

  /**
   * Chooses the zone that Weft's other processes have, as long as some server has it too; otherwise
   * that of the first server that answers.
   *
   * @param known null before the first master has attached
   * @param configured URLs to ask before those that are known
   */
  public static String choose(
      @Nullable AttachedCluster known, List<URI> configured, ServerAccess access) {
    String held = known == null ? ServerZone.UTC : known.zone();
    Optional<String> first = Optional.empty();
    for (URI url :
        Stream.concat(
                configured.stream(),
                Stream.ofNullable(known)
                    .flatMap(cluster -> cluster.servers().stream())
                    .map(server -> URI.create(server.url())))
            .toList()) {
      try (ServerEngine engine = new ServerEngine(url, access)) {
        String zone = Capabilities.of(engine, access.account()).zone();
        if (zone.equals(held)) {
          return held;
        }
        first = first.or(() -> Optional.of(zone));
      } catch (WeftException failure) {
        if (failure.code() != ErrorCode.NETWORK_ERROR) {
          throw failure;
        }
      }
    }
    return first.orElse(held);
  }
}
