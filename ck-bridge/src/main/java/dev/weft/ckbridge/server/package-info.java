/**
 * ClickHouse as a server: the engine that calls one, and a launcher that runs one for tests and
 * baselines.
 */
@NullMarked
package dev.weft.ckbridge.server;

import org.jspecify.annotations.NullMarked;
