package dev.weft.catalog;

import static java.util.Objects.requireNonNull;

import java.util.Map;

/**
 * One implementation of a job for each kind of table that has that job. The wiring chooses them.
 */
public record ByKind<T>(Map<Class<? extends TableKind>, T> implementations) {
  public T of(Table table) {
    return requireNonNull(implementations.get(table.kind().getClass()));
  }
}
