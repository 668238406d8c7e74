package dev.weft.storage.objectstore;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps a part's objects out of garbage collection until ClickHouse has committed the part or
 * deleted them. ClickHouse writes the local files that reference them only once the whole part is
 * stored, however long that takes. Safe for many threads.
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
