package dev.weft.worker.task;

import dev.weft.ckbridge.LocalEngine;
import dev.weft.shuffle.Messenger;
import dev.weft.shuffle.exchange.Exchanges;
import dev.weft.storage.snapshot.TableAccess;
import dev.weft.worker.memory.MemoryBudget;
import dev.weft.worker.scan.TableReaders;
import java.nio.file.Path;

/** What all queries on a node share. */
public record NodeResources(
    Messenger messenger,
    Exchanges exchanges,
    LocalEngine engine,
    TableReaders readers,
    TableAccess tables,
    MemoryBudget memory,
    Path spillFolder) {}
