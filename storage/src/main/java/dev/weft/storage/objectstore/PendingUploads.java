package dev.weft.storage.objectstore;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The objects that the engine has written, and has neither named in a local file nor given up.
 * ClickHouse writes those files only once a whole part is stored, however long that takes. Safe for
 * many threads.
 */
public final class PendingUploads {
  private final Set<String> names = ConcurrentHashMap.newKeySet();

  void begin(String name) {
    names.add(name);
  }

  void forget(String name) {
    names.remove(name);
  }

  List<String> pending() {
    return List.copyOf(names);
  }
}
