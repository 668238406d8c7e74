/** The servers of an attached cluster: discovery, replica choice and failover. */
@NullMarked
package dev.weft.ckbridge.attached;

import org.jspecify.annotations.NullMarked;
