/**
 * Listening for clients: Netty moves the bytes, and each connection has a thread that may block.
 */
@NullMarked
package dev.weft.protocols.port;

import org.jspecify.annotations.NullMarked;
