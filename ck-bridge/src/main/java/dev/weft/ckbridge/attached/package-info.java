/** The servers of an attached cluster: who they are, and which of them a call goes to. */
@NullMarked
package dev.weft.ckbridge.attached;

import org.jspecify.annotations.NullMarked;
