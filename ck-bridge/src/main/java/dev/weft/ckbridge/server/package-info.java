/**
 * ClickHouse as a server: the engine that reaches one, and a rig that runs one for tests and
 * baselines.
 */
@NullMarked
package dev.weft.ckbridge.server;

import org.jspecify.annotations.NullMarked;
