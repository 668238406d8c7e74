package dev.weft.master.attached;

import dev.weft.ckbridge.server.ServerAccess;
import java.net.URI;
import java.util.List;

/**
 * The cluster that a master is told to attach to.
 *
 * @param urls the HTTP port of any of its servers, and then those of servers whose ports cannot be
 *     found
 */
public record Attachment(List<URI> urls, String cluster, ServerAccess access) {
  public URI url() {
    return urls.getFirst();
  }
}
