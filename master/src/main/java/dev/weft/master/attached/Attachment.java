package dev.weft.master.attached;

import dev.weft.plan.trust.Login;
import java.net.URI;

/**
 * The cluster that a master is told to attach to.
 *
 * @param url the HTTP port of any of its servers
 * @param account Weft's own there
 */
public record Attachment(URI url, String cluster, Login account) {}
