package dev.weft.worker.task;

import dev.weft.catalog.Catalog;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.shuffle.Exchanges;
import dev.weft.shuffle.Messenger;
import dev.weft.worker.memory.MemoryBudget;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What all queries on a node share.
 *
 * @param servers null unless the cluster is attached
 * @param pool runs drivers, which never block
 * @param threads the size of that pool, and so the most drivers that are of use to one pipeline
 * @param engineThreads runs the calls to ClickHouse
 */
public record NodeResources(
    Messenger messenger,
    Exchanges exchanges,
    LocalEngine engine,
    @Nullable Servers servers,
    Supplier<Catalog> catalog,
    TableAccess tables,
    MemoryBudget memory,
    Executor pool,
    int threads,
    Executor engineThreads) {}
