package dev.weft.bench.workload;

/**
 * A table as a ClickHouse user would declare it, which each system fills by itself.
 *
 * @param definition its columns, engine and keys
 * @param rows a SELECT that gives the same rows wherever it runs
 * @param small whether each shard of a ClickHouse cluster has all of it
 */
public record DeclaredTable(String name, String definition, String rows, boolean small) {}
