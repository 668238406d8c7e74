package dev.weft.worker.task;

import dev.weft.catalog.Catalog;
import dev.weft.ckbridge.LocalEngine;
import dev.weft.ckbridge.attached.Servers;
import dev.weft.shuffle.Messenger;
import dev.weft.shuffle.exchange.Exchanges;
import dev.weft.storage.snapshot.ScanHedge;
import dev.weft.storage.snapshot.TableAccess;
import dev.weft.worker.memory.MemoryBudget;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What all queries on a node share.
 *
 * @param servers null unless the cluster is attached
 */
public record NodeResources(
    Messenger messenger,
    Exchanges exchanges,
    LocalEngine engine,
    @Nullable Servers servers,
    @Nullable ScanHedge scanHedge,
    Supplier<Catalog> catalog,
    TableAccess tables,
    MemoryBudget memory,
    Path spillFolder) {}
