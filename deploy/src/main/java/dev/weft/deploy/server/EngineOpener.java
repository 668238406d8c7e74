package dev.weft.deploy.server;

import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.embedded.EngineSetup;
import java.nio.file.Path;

/**
 * Gives a server its ClickHouse. A process can open only one, so servers that a test starts in one
 * process must be given shares of it.
 */
@FunctionalInterface
public interface EngineOpener {
  LocalEngine open(Path folder, EngineSetup setup);
}
